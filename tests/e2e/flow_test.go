package e2e_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"drover/convoy/api"
	"drover/convoy/task"
	"drover/tests/harness"
)

func TestRunReviewContinueMerge(t *testing.T) {
	d := newDesk(t, "claude")
	d.DetectRaces()
	id, turn := d.begin("--mode", "edit")
	assert.Equal(t, "acceptEdits", turn.Flag("--permission-mode"))
	turn.Write("committed.txt", "committed\n")
	d.Git(turn.Dir, "add", ".")
	d.Git(turn.Dir, "commit", "-m", "The agent's own commit")
	turn.Write("a.txt", "uncommitted\n")
	turn.Write("設計 メモ/é.bin", "untracked\x00\n")
	turn.Finish("Done.")

	first := d.settled(id, task.Ready, "")
	assert.Equal(t, turn.Dir, first.Worktree)
	assert.Equal(t, "drover/"+id+"/change-a-txt", first.Branch)
	assert.Equal(t, turn.Conversation, first.Conversation)
	assert.Equal(t, 3, first.Stat.Files)
	assert.Equal(t, task.Usage{Input: new(int64(120)), Output: new(int64(30)), Cached: new(int64(0)), CostUSD: new(0.02)}, first.Usage)
	assert.Empty(t, d.Git(d.repo, "status", "--porcelain"))

	copied := filepath.Join(d.Dir, "copy")
	d.Git(d.Dir, "clone", d.repo, copied)
	d.Write(filepath.Join(d.Dir, "task.patch"), d.Must("diff", id))
	d.Git(copied, "apply", filepath.Join(d.Dir, "task.patch"))
	assert.Equal(t, "committed\nuncommitted\nuntracked\x00\n", d.Read(copied, "committed.txt")+d.Read(copied, "a.txt")+d.Read(copied, "設計 メモ", "é.bin"))

	again := d.proceed(id[:4])
	assert.Equal(t, turn.Conversation, again.Flag("--resume"))
	assert.Equal(t, "acceptEdits", again.Flag("--permission-mode"), "options carry over")
	again.Write("a.txt", "second\n")
	again.Finish("Done again.")
	second := d.settled(id, task.Ready, "")
	assert.Equal(t, 2, second.Attempts)
	assert.Nil(t, second.Usage.CostUSD, "a running total is not this attempt's cost")
	assert.Regexp(t, `(?s)Change a\.txt.*Done\..*Go on.*Done again\.`, d.Must("log", id))

	assert.Equal(t, task.Merged, d.Task("merge", id).State)
	assert.Equal(t, "second\n", d.Read(d.repo, "a.txt"))
	assert.Equal(t, "Change a.txt\nFirst", d.Git(d.repo, "log", "--format=%s"))
	assert.NoDirExists(t, first.Worktree)
	assert.Contains(t, d.Must("diff", id), "+second", "the work can still be read")
}

func TestAWaitingCommandWarnsOfWorkThatWillNotLand(t *testing.T) {
	d := newDesk(t, "claude")
	done := d.ready("a.txt", "task\n")
	d.Git(done.Worktree, "clone", d.repo, "nested")

	var stderr strings.Builder
	waiting := d.Command(d.Program, "continue", string(done.ID), "Go on")
	waiting.Stderr = &stderr
	require.NoError(t, waiting.Start())
	d.cli.Turn().Finish("Done.")
	require.NoError(t, waiting.Wait())
	assert.Contains(t, stderr.String(), "not checkpointed or merged: nested/")
}

func TestTaskJSONHasTheContractsFields(t *testing.T) {
	d := newDesk(t, "agy")
	var fields map[string]json.RawMessage
	shown := []byte(d.Must("show", "--json", string(d.ready("a.txt", "x").ID)))
	require.NoError(t, json.Unmarshal(shown, &fields))
	for _, name := range strings.Fields("id title state reason detail agent repo branch worktree conversation result attempts usage") {
		assert.Contains(t, fields, name)
	}
	assert.JSONEq(t, `{"input":120,"output":30,"cached":0,"cost_usd":null}`, string(fields["usage"]))
}

func TestDemoNeedsNoAgent(t *testing.T) {
	t.Parallel()
	w := harness.NewUser(t)
	w.Setenv("HOME=" + filepath.Join(w.Dir, "no-git-identity"))
	for range 2 {
		demo := w.Drover("demo")
		require.Zero(t, demo.Code, demo.Stderr)
		assert.Contains(t, demo.Stdout+demo.Stderr, "scripted")
		assert.Contains(t, demo.Stdout, "+import unicodedata")
		newest := harness.Decode[[]api.Task](w, w.Drover("list", "--json"))[0]
		assert.Equal(t, task.Ready, w.Task("continue", string(newest.ID), "More").State)
	}
}

func TestExitStatusFollowsTheVerdict(t *testing.T) {
	d := newDesk(t, "claude")
	good := string(d.ready("a.txt", "x").ID)
	bad, turn := d.begin()
	turn.Warn("it broke")
	turn.Exit(7)
	assert.Contains(t, d.settled(bad, task.NeedsAttention, task.Protocol).Detail, "exit status 7): it broke")

	assert.Zero(t, d.Drover("wait", good).Code)
	both := d.Drover("wait", "--json", good, bad)
	assert.Equal(t, 3, both.Code)
	assert.Len(t, harness.Decode[[]api.Task](d.World, both), 2)
}

func TestAgentTextIsNeverATerminalEscape(t *testing.T) {
	d := newDesk(t, "claude")
	id := string(d.Start("claude", d.repo, "Title \x1b]0;x\a").ID)
	const line = "ok\x1b]; evil\r\u202e\x1b[8m"
	turn := d.cli.Turn()
	turn.Write("a.txt", line+"\n")
	turn.Write("b\x1b]\n.txt", "")
	turn.Finish("Result \x1b[2J\u009b31m")
	d.settled(id, task.Ready, "")
	for _, args := range [][]string{{"list"}, {"show", id}, {"log", id}, {"wait", id}} {
		assert.NotRegexp(t, "[\x1b\a\u009b]", d.Must(args...), args)
	}
	assert.Contains(t, d.Must("list"), "Title <ESC>]0;x<U+0007>")
	assert.Contains(t, d.Must("log", id), "Result <U+009B>31m")
	assert.Contains(t, d.Must("review", id), "b<ESC>]<LF>.txt")
	assert.Contains(t, d.Must("review", id, "a.txt"), "+ok<ESC>]; evil<CR><U+202E><ESC>[8m\n")
	assert.Contains(t, d.Must("diff", id), "+"+line+"\n")
}

func TestAgentEnvironment(t *testing.T) {
	d := newDesk(t, "claude")
	engineEnv := d.Env
	d.Setenv("GIT_DIR="+filepath.Join(d.Dir, "elsewhere"), "PWD=/stale", "HTTPS_PROXY=http://127.0.0.1:1")
	_, turn := d.begin()
	d.Env = engineEnv
	assert.Empty(t, turn.Getenv("GIT_DIR"))
	assert.Equal(t, turn.Dir, turn.Getenv("PWD"))
	assert.Equal(t, "http://127.0.0.1:1", turn.Getenv("HTTPS_PROXY"))
	assert.Contains(t, filepath.SplitList(turn.Getenv("PATH")), filepath.Dir(d.Program))

	inside := d.Command(d.Program, "list")
	inside.Env = turn.Env
	d.Refused(d.Finish(inside), "inside an attempt")
}

func TestVerifyAgreesWithTheLiveVerdictAndNeedsNoEngine(t *testing.T) {
	d := newDesk(t, "agy")
	live := d.ready("a.txt", "x")
	file := filepath.Join(d.Dir, "turn.jsonl")
	d.Write(file, "\ufeff"+strings.ReplaceAll(d.Must("log", "--raw", string(live.ID)), "\n", "\r\n"))
	d.Must("quit")
	require.NoError(t, os.RemoveAll(string(d.Data)))

	verify := func(flags ...string) (task.Verdict, int) {
		result := d.Drover(append([]string{"verify", "--agent", "agy", "--json", file}, flags...)...)
		return harness.Decode[task.Verdict](d.World, result), result.Code
	}
	verdict, code := verify()
	assert.Zero(t, code)
	assert.Equal(t, []string{live.Conversation, live.Result}, []string{verdict.Conversation, verdict.Result})
	assert.Equal(t, live.Usage, verdict.Usage)

	stderr := filepath.Join(d.Dir, "stderr.txt")
	d.Write(stderr, "[agy] print timeout after 5m\n")
	for reason, flags := range map[task.Reason][]string{
		task.ExitStatus: {"--exit-code", "1"}, task.Protocol: {"--resumed", "another"}, task.Timeout: {"--stderr", stderr},
	} {
		verdict, code = verify(flags...)
		assert.Equal(t, 3, code)
		assert.Equal(t, reason, verdict.Reason)
	}
	d.Refused(d.Drover("verify", "--agent", "agy", file+".gone"), "Cannot read")
	assert.NoDirExists(t, string(d.Data))
}
