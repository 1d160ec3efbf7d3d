package task_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestCleanText(t *testing.T) {
	long := strings.Repeat("é", 5000)
	for saved, want := range map[string]string{
		"":                                  "",
		"a":                                 "a",
		"\ufeff":                            "",
		"\ufeffé\r\nb\r\n":                  "é\nb\n",
		"\ufeff" + long:                     long,
		"\xff\xfe\xe9\x00\r\x00\n\x00b\x00": "é\nb",
		"\xfe\xff\x00\xe9\x00\r\x00\n\x00b": "é\nb",
		"\xff\xfea\x00b":                    "a\ufffd",
		"a\ufeffb\rc":                       "a\ufeffb\rc",
		"\ufeffLatin-1 \xe9":                "Latin-1 \xe9",
		"\xef\xbb":                          "\xef\xbb",
	} {
		assert.Equal(t, want, task.CleanText(saved), "%.40q", saved)
	}
}
