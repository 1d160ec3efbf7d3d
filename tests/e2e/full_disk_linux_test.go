package e2e_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// onFullDisk moves the data folder to a small tmpfs, runs the command in $2 to fill that,
// and then uses the drover in $1. The mount ends with the script.
const onFullDisk = `set -eu
cp -a "$DROVER_HOME" saved
mount -t tmpfs -o size=8m,nr_inodes=300 tmpfs "$DROVER_HOME"
cp -a saved/. "$DROVER_HOME"
cd "$DROVER_HOME"
trap '"$1" quit' EXIT
sh -c "$2" 2>/dev/null || true
if echo text 2>/dev/null >probe; then echo "the disk is not full" >&2; exit 1; fi

"$1" list
test ! -e private/engine.json
# An engine that is killed must not keep the next from starting or being found.
kill -9 "$(ls private | awk '/^engine.at / { print $3 }')"
flock private/engine.lock true
"$1" disk free
until test -s private/engine.json; do sleep 0.05; done
"$1" template add after "There is room again"
"$1" quit
ls private
`

func TestDiskFreeWorksOnAFullDiskWithNoEngineRunning(t *testing.T) {
	for name, fill := range map[string]string{
		"no blocks": "cat /dev/zero >filler",
		"no inodes": "seq 300 | xargs touch",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "claude")
			inNamespace := []string{"--user", "--map-root-user", "--mount"}
			if probe := d.Finish(d.Command("unshare", append(inNamespace, "true")...)); probe.Code != 0 {
				t.Skip("this user may not make a mount namespace: ", probe.Stderr)
			}
			d.Write(filepath.Join(d.repo, ".git", "info", "exclude"), "*.log\n")
			ready := d.ready("a.txt", "work\n")
			for _, log := range []string{"a.log", "b.log", "c.log"} {
				d.Write(filepath.Join(ready.Worktree, log), strings.Repeat("x", 500_000))
			}
			d.Must("discard", string(ready.ID))
			d.Must("quit")
			require.NoError(t, os.Truncate(d.Data.LogFile(), 0))

			result := d.Finish(d.Command("unshare", append(inNamespace, "sh", "-c", onFullDisk, "sh", d.Program, fill)...))
			require.Zero(t, result.Code, result.Stderr)
			assert.Contains(t, result.Stdout, "Freed 1.5 MB from 1 task.")
			assert.Contains(t, result.Stdout, "Saved after")
			assert.NotContains(t, result.Stdout, "engine.at")
		})
	}
}

// A disk can stay full when a little is freed, so a start must not write even what it has just emptied.
func TestAnEngineStartsWhereNoByteCanBeWritten(t *testing.T) {
	d := newDesk(t, "claude")
	d.Must("list")
	d.Must("quit")
	result := d.Finish(d.Command("sh", "-c", `ulimit -f 0 && "$0" disk free && "$0" quit`, d.Program))
	require.Zero(t, result.Code, result.Stderr)
	assert.Equal(t, "*\n", d.Read(d.Data.Private(), ".gitignore"))
}
