package task_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/task"
)

func TestAHostIsTakenAsPeoplePasteIt(t *testing.T) {
	for typed, want := range map[string]string{
		"\ufeffAPI.Example.test.\r":                 "api.example.test",
		`"https://api.example.test/v1?key=1"`:       "api.example.test",
		"https://api.example.test:443":              "api.example.test",
		"api.example.test/v1":                       "api.example.test",
		"https://me:word@api.example.test:8443/":    "api.example.test:8443",
		"*.example.test":                            "*.example.test",
		"https://*.example.test":                    "*.example.test",
		"localhost:05432":                           "localhost:5432",
		"postgres://me:word@127.0.0.1:5432/shop":    "127.0.0.1:5432",
		"http://localhost/":                         "localhost:80",
		"http://0.0.0.0:8000":                       "localhost:8000",
		"[::1]:6379":                                "[::1]:6379",
		"sparse+https://crates.example.test/index/": "crates.example.test",
		"2001:db8::7":                               "[2001:db8::7]",
		"192.0.2.7":                                 "192.0.2.7",
	} {
		host, err := task.CleanHost(typed)
		require.NoError(t, err, typed)
		assert.Equal(t, want, host, typed)
		again, _ := task.CleanHost(host)
		assert.Equal(t, want, again, "a host that is clean stays as it is")
	}
}

func TestAHostThatCannotBeUsedIsRefusedWithItsCause(t *testing.T) {
	for typed, cause := range map[string]string{
		"localhost":                      "needs its port",
		"postgres://localhost/shop":      "needs its port",
		"example.test:0":                 "from 1 to 65535",
		"example.test:70000":             "from 1 to 65535",
		"*.com":                          "every site",
		"*":                              "is not a host",
		"a.*.test":                       "is not a host",
		"a.test, b.test":                 "one at a time",
		"bücher.test":                    "in ASCII",
		"-flag":                          "is not a host",
		"/etc/hosts":                     "is not a host",
		"https://me:secret@bad host/":    "is not a host",
		"git@example.test:shop/shop.git": "is not a host",
	} {
		_, err := task.ProjectSettings{Hosts: []string{typed}}.Clean()
		require.ErrorContains(t, err, cause, typed)
		assert.NotContains(t, err.Error(), "secret")
	}
	var many task.ProjectSettings
	for i := range task.MaxHosts + 1 {
		many.Hosts = append(many.Hosts, fmt.Sprintf("h%d.test", i))
	}
	_, err := many.Clean()
	assert.ErrorContains(t, err, "at most 200 hosts")
}

func TestARepositorysHostsCountOnlyOnceApproved(t *testing.T) {
	shared, err := task.ProjectSettings{Hosts: []string{"a.test", "", "https://b.test", "A.test"}}.Clean()
	require.NoError(t, err)
	asked := shared.Commands()
	assert.Equal(t, []task.Command{{Purpose: task.ForHost, Text: "a.test"}, {Purpose: task.ForHost, Text: "b.test"}}, asked)
	own := task.ProjectSettings{Hosts: []string{"own.test"}}
	assert.Equal(t, []string{"own.test"}, own.Over(shared.Keeping(nil)).Hosts)
	assert.Equal(t, []string{"b.test", "own.test"}, own.Over(shared.Keeping(asked[1:])).Hosts)
}
