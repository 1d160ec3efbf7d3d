// Package upgrade_test opens the data folder of every format that Drover has written.
package upgrade_test

import (
	"archive/zip"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/store"
	"drover/tests/harness"
)

var record = flag.Bool("record", false, "write the data folder of this format, if it has none yet")

func TestMain(m *testing.M) { harness.Main(m) }

// answer is what a command printed as JSON when its folder was written.
type answer struct {
	Command []string        `json:"command"`
	Printed json.RawMessage `json:"printed"`
}

func fixture(format int, extension string) string {
	return filepath.Join("testdata", fmt.Sprint("format-", format, extension))
}

// inUTC makes a stored time fall on the same day wherever the test runs.
func inUTC(t *testing.T) *harness.World {
	w := harness.NewUser(t)
	w.Setenv("TZ=UTC")
	return w
}

func TestEveryFormatOpensWhole(t *testing.T) {
	if *record {
		recordFixture(t)
	}
	for format := 1; format <= store.Format; format++ {
		t.Run(fmt.Sprint("format ", format), func(t *testing.T) {
			w := inUTC(t)
			archive, err := zip.OpenReader(fixture(format, ".zip"))
			require.NoError(t, err, "a new format needs its folder: run this test with -record")
			defer archive.Close()
			require.NoError(t, os.CopyFS(w.Data.Private(), archive))
			var answers []answer
			require.NoError(t, json.Unmarshal([]byte(w.Read(fixture(format, ".json"))), &answers))
			require.NotEmpty(t, answers)
			for _, then := range answers {
				var was, now any
				require.NoError(t, json.Unmarshal(then.Printed, &was))
				require.NoError(t, json.Unmarshal(printed(w, then.Command), &now))
				assertKept(t, strings.Join(then.Command, " ")+": ", was, now)
			}
			w.Must("queue", "resume")
			w.Must("run", "--agent", "practice", "--repo", w.Repo("new"), "Go on")
		})
	}
}

// printed returns a command's JSON, or else its text as JSON.
func printed(w *harness.World, command []string) json.RawMessage {
	output := w.Must(command...)
	if command[len(command)-1] == "--json" {
		return json.RawMessage(output)
	}
	quoted, _ := json.Marshal(output)
	return quoted
}

// assertKept allows fields to be added, and nothing else.
func assertKept(t *testing.T, path string, was, now any) {
	if path == "usage --json: .to" {
		// A report ends on the day it is asked for, which is not stored.
		assert.GreaterOrEqual(t, now, was, path)
		return
	}
	switch was := was.(type) {
	case map[string]any:
		fields, _ := now.(map[string]any)
		for name, value := range was {
			assertKept(t, path+"."+name, value, fields[name])
		}
	case []any:
		if items, _ := now.([]any); assert.Len(t, items, len(was), path) {
			for i := range was {
				assertKept(t, fmt.Sprintf("%s[%d]", path, i), was[i], items[i])
			}
		}
	default:
		assert.Equal(t, was, now, path)
	}
}
