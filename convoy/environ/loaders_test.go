//go:build linux

package environ

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/agents/proc"
)

func TestLoadersRunOnlyWhatTheUserTrusts(t *testing.T) {
	installed := map[string]string{"mise": os.Getenv("DROVER_TEST_MISE")}
	for program, c := range map[string]struct{ file, text, broken, trust string }{
		"direnv": {".envrc", "touch ran; export FROM=file; unset GONE; PATH_add bin\n", "echo s3cret >&2; exit 3\n", "allow"},
		"mise":   {"mise.toml", "[env]\nFROM = \"{{ exec(command='touch ran; echo file') }}\"\n_.path = ['bin']\n", "[env]\nFROM = \"{{ s3cret }}\"\n", "trust"},
	} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			path, err := exec.LookPath(cmp.Or(installed[program], program))
			require.NoError(t, err, "`make test` installs it")
			home, checkout := t.TempDir(), t.TempDir()
			// mise trusts everything where CI is set.
			base := proc.Env{"HOME=" + home, "PATH=" + filepath.Dir(path) + ":/usr/bin:/bin", "GONE=1", "CI=true"}
			write := func(text string) {
				require.NoError(t, os.WriteFile(filepath.Join(checkout, c.file), []byte(text), 0o600))
			}
			trust := func() {
				result, err := proc.Capture(t.Context(), proc.Spec{Path: path, Args: []string{c.trust}, Dir: checkout, Env: base.Without("CI")})
				require.NoError(t, err)
				require.Zero(t, result.Code, "%s", result.Stderr)
			}

			write(c.text)
			for range 2 {
				exported, err := runLoaders(t.Context(), checkout, base)
				require.NoError(t, err)
				assert.Equal(t, base, exported.changes.apply(base))
				require.Len(t, exported.notes, 1)
				assert.Contains(t, exported.notes[0], program+" "+c.trust)
				assert.NoFileExists(t, filepath.Join(checkout, "ran"))
			}

			trust()
			exported, err := runLoaders(t.Context(), checkout, base)
			require.NoError(t, err)
			env := exported.changes.apply(base)
			assert.Empty(t, exported.notes)
			assert.Equal(t, "file", env.Get("FROM"))
			assert.Equal(t, checkout+"/bin:"+base.Get("PATH"), env.Get("PATH"))
			assert.Equal(t, program == "direnv", env.Get("GONE") == "")
			assert.Empty(t, env.Get("DIRENV_DIFF"))

			write(c.broken)
			trust()
			_, err = runLoaders(t.Context(), checkout, base)
			require.ErrorContains(t, err, program+" failed")
			assert.NotContains(t, err.Error(), "s3cret")
		})
	}
}
