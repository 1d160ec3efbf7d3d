package gate

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"drover/convoy/task"
)

func result(tree string, outcome task.Outcome) task.Check {
	return task.Check{Tree: tree, Execution: task.Execution{Command: "make test", Outcome: outcome, ExitCode: new(1), Output: "total is undefined\n"}}
}

// proven returns the facts of a ready task whose check passed on exactly what would land.
func proven() Facts {
	w := task.Workspace{Target: "main"}
	f := Facts{
		Merging:  true,
		Projects: []Project{{Workspace: w, Work: "work", Leaving: "work", Due: true, Checks: []string{"make test"}}},
		Task: task.Task{ID: "t1", State: task.Ready, Workspaces: []task.Workspace{w}, Attempts: []task.Attempt{{
			Verdict: &task.Verdict{State: task.Ready}, Checks: []task.Check{result("work", task.OutcomePassed)},
		}}},
	}
	f.Task.Proof.NotePass(f.Key())
	return f
}

func edit(f *Facts) {
	p := &f.Projects[0]
	p.Work, p.Leaving, p.Edited = "edited", "edited", []string{"a.txt"}
}

func moveTarget(f *Facts) { f.Projects[0].Leaving += "+moved" }

func dropChecks(f *Facts) { f.Projects[0].Checks = nil }

func failTurn(f *Facts) {
	f.Task.State = task.NeedsAttention
	f.Task.Last().Verdict = &task.Verdict{State: task.NeedsAttention, Reason: task.Timeout}
}

func runTrial(outcome task.Outcome) func(*Facts) {
	return func(f *Facts) {
		f.Task.Proof.NoteTrial(task.Trial{Key: f.Key(), Target: f.Moved(), Checks: []task.Check{result(f.Projects[0].Leaving, outcome)}})
	}
}

func weaken(f *Facts) {
	f.Projects[0].Weakenings = []task.Weakening{{ID: "w1", Path: "check.sh", Line: 2, Detail: "It changed."}}
}

func leak(f *Facts) {
	f.Projects[0].Secrets = []task.Secret{{ID: "s1", What: "a key", In: task.SecretInFile, Path: ".env.bak", Line: 1, Commit: "abcdef0123"}}
}

func accept(id string) func(*Facts) { return func(f *Facts) { f.Projects[0].Workspace.Accept(id) } }

func push(f *Facts) { f.Merging, f.Projects[0].Leaving = false, f.Projects[0].Work }

func lose(f *Facts) { f.Rival = &Rival{ID: "t2", Landed: true} }

type steps = []func(*Facts)

func TestDecisions(t *testing.T) {
	passes, fails := runTrial(task.OutcomePassed), runTrial(task.OutcomeFailed)
	for name, c := range map[string]struct {
		steps steps
		// recheck and refusal are parts of the sentences. overrides says that --unproven does.
		recheck, refusal string
		overrides        bool
	}{
		"the same tree":           {},
		"a moved target":          {steps: steps{moveTarget}, recheck: "on top of main"},
		"a trial that passed":     {steps: steps{moveTarget, passes}},
		"a target that moved on":  {steps: steps{moveTarget, passes, moveTarget}, recheck: "on top of main"},
		"a trial that failed":     {steps: steps{moveTarget, fails}, refusal: "On top of main, `make test` exited with status 1: total is undefined.", overrides: true},
		"a failure, then a move":  {steps: steps{moveTarget, fails, moveTarget}, recheck: "on top of main"},
		"a pass, then a failure":  {steps: steps{fails}, refusal: "In a clean worktree", overrides: true},
		"a push after a failure":  {steps: steps{moveTarget, fails, push}, refusal: "On top of main", overrides: true},
		"a new check":             {steps: steps{func(f *Facts) { f.Projects[0].Checks = []string{"make test", "make lint"} }}, recheck: "as they are now"},
		"a new set-up":            {steps: steps{func(f *Facts) { f.Projects[0].SetUp = "npm ci" }}, recheck: "clean worktree"},
		"a hand edit":             {steps: steps{edit}, recheck: "as they are now"},
		"a hand edit that passed": {steps: steps{edit, passes}},
		"a hand edit, no checks":  {steps: steps{dropChecks, edit}, refusal: "since its validated turn: a.txt", overrides: true},
		"no checks, moved target": {steps: steps{dropChecks, moveTarget}},
		"a turn that failed":      {steps: steps{failTurn}, refusal: "not ready (timed out)", overrides: true},
		"a weakened check":        {steps: steps{weaken}, refusal: "check.sh:2: It changed."},
		"one that was looked at":  {steps: steps{weaken, accept("w1")}},
		"a secret":                {steps: steps{leak, accept("w1")}, refusal: "Line 1 of .env.bak, in commit abcdef01, holds a key."},
		"no secret after all":     {steps: steps{leak, accept("s1")}},
		"a second racer":          {steps: steps{lose}, refusal: "task t2 already has"},
		"work that has landed":    {steps: steps{failTurn, weaken, leak, lose, moveTarget, func(f *Facts) { f.Projects[0].Due = false }}},
		"ignored files": {recheck: "will not land: lib/u.sh.", steps: steps{func(f *Facts) {
			f.Task.Proof = task.Proof{}
			f.Projects[0].Workspace.LeftOut = task.LeftOut{Files: 1, Entries: []task.LeftOutEntry{{Path: "lib/u.sh"}}}
		}}},
	} {
		t.Run(name, func(t *testing.T) {
			f := proven()
			for _, step := range c.steps {
				step(&f)
			}
			d := Decide(f)
			assert.Equal(t, c.recheck == "", d.Recheck == "", d.Recheck)
			assert.Contains(t, d.Recheck, c.recheck)
			if c.refusal == "" {
				require.NoError(t, d.Refusal(false))
				return
			}
			require.ErrorContains(t, d.Refusal(false), c.refusal)
			assert.Equal(t, c.overrides, d.Refusal(true) == nil)
		})
	}
}

// The model keeps the last outcome of the checks on each tree.
func TestNothingLeavesButWhatLastPassed(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		f := proven()
		passed := map[string]bool{"work": true}
		trees := rapid.SampledFrom([]string{"work", "a", "b", "c"})
		t.Repeat(map[string]func(*rapid.T){
			"move": func(t *rapid.T) { f.Projects[0].Leaving = trees.Draw(t, "tree") },
			"trial": func(t *rapid.T) {
				outcome := rapid.SampledFrom([]task.Outcome{task.OutcomePassed, task.OutcomeFailed, task.OutcomeStopped, task.OutcomeAltered}).Draw(t, "outcome")
				runTrial(outcome)(&f)
				passed[f.Projects[0].Leaving] = outcome == task.OutcomePassed
			},
			"": func(t *rapid.T) {
				d := Decide(f)
				assert.Equal(t, passed[f.Projects[0].Leaving], d.Recheck == "" && d.Refusal(false) == nil)
			},
		})
	})
}

func TestABulkStepLeavesOutHeldTasksAndRivals(t *testing.T) {
	member := func(id task.ID, convoy task.ConvoyID, project task.ProjectID) task.Task {
		return task.Task{ID: id, State: task.Ready, Origin: task.Origin{Convoy: convoy}, Workspaces: []task.Workspace{{Project: project}}}
	}
	held := member("held", "", "shop")
	held.Workspaces[0].Weakened = []task.Weakening{{ID: "w1"}}
	chosen := []task.Task{member("a", "c", "shop"), member("b", "c", "shop"), member("elsewhere", "c", "web"), member("alone", "", "shop"), held}
	codes := map[task.ID]task.Code{}
	for _, t := range chosen {
		if refusal := LeaveOut(t, t.Held(), "", chosen); refusal != nil {
			codes[t.ID] = refusal.Code
		}
	}
	assert.Equal(t, map[task.ID]task.Code{"a": task.CodeRace, "b": task.CodeRace, "held": task.CodeHeld}, codes)
	assert.Nil(t, LeaveOut(chosen[0], nil, "", chosen[:1]))
	assert.Contains(t, LeaveOut(chosen[0], nil, "winner", chosen).Message, "task winner already has")
}
