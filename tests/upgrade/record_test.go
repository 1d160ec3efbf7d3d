package upgrade_test

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/store"
	"drover/tests/fakecli"
	"drover/tests/harness"
)

// recordFixture stores one of everything, and notes what the commands then say
// with the repositories gone, as they are wherever the folder is opened.
func recordFixture(t *testing.T) {
	file, err := os.OpenFile(fixture(store.Format, ".zip"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	require.NoError(t, err, "the folder of a format is written once")
	w := inUTC(t)
	commands := fill(w)
	w.Must("quit")
	for _, gone := range []string{"shop", "site", "data/worktrees", "data/private/engine.log", "data/private/engine.lock", "data/private/drover.db.backup"} {
		require.NoError(t, os.RemoveAll(filepath.Join(w.Dir, gone)))
	}
	archive := zip.NewWriter(file)
	require.NoError(t, errors.Join(archive.AddFS(os.DirFS(w.Data.Private())), archive.Close(), file.Close()))
	var answers []answer
	for _, command := range commands {
		answers = append(answers, answer{command, printed(w, command)})
	}
	data, err := json.Marshal(answers)
	require.NoError(t, err)
	w.Write(fixture(store.Format, ".json"), string(data)+"\n")
}

// fill returns the commands that show what it stored.
func fill(w *harness.World) (commands [][]string) {
	cli, shop, site := fakecli.Install(w, "claude"), w.Repo("shop"), w.Repo("site")
	run := func(prompt, file string, flags ...string) string {
		id := w.Start("claude", shop, prompt, flags...).ID
		turn := cli.Turn()
		turn.Write(file, prompt+"\n")
		turn.Finish("Changed " + file + ".")
		return string(w.Wait(id).ID)
	}
	w.Must("merge", run("Merged, with a check", "merged.txt", "--check", "true"))
	w.Must("discard", run("Discarded", "discarded.txt"))
	w.Write(filepath.Join(w.Dir, "notes.md"), "Attached.\n")
	reviewed := run("Under review: größe 設計", "a.txt", "--attach", "notes.md")
	w.Must("viewed", reviewed, "a.txt")
	w.Must("comment", "add", reviewed, "a.txt:1", "Sent with the next turn")
	w.Must("continue", "--detach", reviewed, "Once more")
	cli.Turn().RefuseWrite("b.txt")
	w.Drover("wait", reviewed)
	w.Must("comment", "add", reviewed, "Still pending")
	w.Must("message", "add", reviewed, "A message")
	stopped := string(w.Start("claude", shop, "Stopped").ID)
	cli.Turn()
	w.Must("send", stopped, "A steer")
	w.Drover("stop", stopped)

	w.Must("queue", "pause")
	w.Must("queue", "set", "--limit", "3", "--day-usd", "25")
	w.Must("run", "--draft", "--agent", "claude", "--repo", shop, "A draft")
	w.Must("run", "--detach", "--linked", "--agent", "claude", "--repo", shop, "--repo", site, "Linked")
	w.Must("group", "save", "both", shop, site)
	w.Must("run", "--detach", "--agent", "claude", "--group", "both", "A convoy")
	w.Must("project", "set", shop, "--check", "make test", "--branch-prefix", "team")
	w.Must("template", "add", "tidy", "Tidy up")
	w.Must("schedule", "add", "--name", "nightly", "--cron", "0 2 * * *", "--tz", "Europe/Berlin", "--agent", "claude", "--repo", shop, "Update")
	w.Must("schedule", "pause", "nightly")
	w.Must("mcp", "add", "notes", "--", "notes-server", "--stdio")

	for _, list := range [][]string{{"list"}, {"list", "--search", "GRÖSSE"}, {"usage"}, {"project", "list"}, {"convoy", "list"}, {"group", "list"}, {"schedule", "list"}, {"mcp", "list"}, {"message", "list", reviewed}} {
		commands = append(commands, append(list, "--json"))
	}
	commands = append(commands, []string{"template", "show", "tidy"})
	for _, t := range harness.Decode[[]api.Task](w, w.Drover("list", "--json")) {
		if commands = append(commands, []string{"show", string(t.ID), "--json"}); !t.Started.IsZero() {
			commands = append(commands, []string{"log", string(t.ID)}, []string{"log", string(t.ID), "--raw"})
		}
	}
	return commands
}
