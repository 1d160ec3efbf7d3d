//go:build unix

package copylist

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

var files = []string{".env", "a", "a,b", "app/[id]/.env", "b", "config/.env", "config/local.yml", "k.key", "k.pem", "take #1.wav"}

func matched(patterns, files []string) (found []string) {
	var parsed []gitignore.Pattern
	for _, pattern := range patterns {
		parsed = append(parsed, gitignore.ParsePattern(pattern, nil))
	}
	for _, file := range files {
		if gitignore.NewMatcher(parsed).Match(strings.Split(file, "/"), false) {
			found = append(found, file)
		}
	}
	return found
}

func TestALineIsReadAsItWasMeant(t *testing.T) {
	root := t.TempDir()
	link := filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(root, link))
	for line, want := range map[string]string{
		`config\local.yml`:         "config/local.yml",
		`.\config\\local.yml`:      "config/local.yml",
		`config\*.yml`:             "config/local.yml",
		`config\.env`:              "config/.env",
		`config\`:                  "config/.env|config/local.yml",
		`k\.pem`:                   "k.pem",
		"/.env  # see ../a, b":     ".env",
		"  # a":                    "",
		"take #1.wav":              "take #1.wav",
		"a,b":                      "a|a,b|b",
		`"k.pem", 'k.key';`:        "k.key|k.pem",
		"k.*, !k.key":              "k.pem",
		"*.{pem,key}":              "k.key|k.pem",
		root + "/.env":             ".env",
		link + "/config/*.yml":     "config/local.yml",
		root + "/app/[id]/.env":    "app/[id]/.env",
		root + "/a," + root + "/b": "a|b",
	} {
		patterns, err := Read(line+"\r\n", root)
		require.NoError(t, err, line)
		assert.Equal(t, want, strings.Join(matched(patterns, files), "|"), line)
	}
}

func TestAPathOutsideTheRepositoryIsNamed(t *testing.T) {
	other := t.TempDir()
	for _, line := range []string{other, "/home/ann/shop/.env", "/Users/ann/.env", `C:\shop\.env`, "~/.env", "$HOME/.env", `%USERPROFILE%\.env`, `..\.env`, "a,../b"} {
		_, err := Read(line, t.TempDir())
		assert.ErrorContains(t, err, "is not inside the repository", line)
	}
}

func TestWhatMatchesNothingIsNamed(t *testing.T) {
	lines := []string{"# c", "", ".env # c", "a b", "k.pem,gone", "!c", "- .env", "config/", "take #1.wav"}
	assert.Equal(t, []string{"a b", "gone", "- .env"}, Unmatched(lines, t.TempDir(), files))
}

func TestALiteralMatchesOnlyItsFile(t *testing.T) {
	root := t.TempDir()
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.StringMatching(`a[ab,;{}#*?\[\]\\ ]{0,6}b`).Draw(t, "name")
		patterns, err := Read(Literal(name), root)
		require.NoError(t, err)
		assert.Equal(t, []string{name}, matched(patterns, []string{"a", "b", "a/b", name}))
	})
}
