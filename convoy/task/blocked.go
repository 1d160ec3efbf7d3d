package task

import (
	"slices"
	"strings"
)

// Need is what the sandbox must allow for a [Blocked] to end.
type Need string

// The needs. Each has a list in the project's settings.
const (
	NeedRead  Need = "read"
	NeedWrite Need = "write"
	NeedHost  Need = "host"
)

// What else runs in the sandbox, besides a project's commands.
const (
	ForTurn         Purpose = "turn"
	ForCommitHook   Purpose = "commit_hook"
	ForCheckoutHook Purpose = "checkout_hook"
)

// MaxBlocks is how many paths and hosts a task names at once.
const MaxBlocks = 5

// Blocked is a path or a host that the sandbox kept from something that then failed.
type Blocked struct {
	Need Need `json:"need"`
	// Target is the path or the host, as the project would list it.
	Target string `json:"target"`
	BlockSource
}

// BlockSource is what was blocked.
type BlockSource struct {
	During Purpose `json:"during"`
	// Command is set for one of the project's commands.
	Command string    `json:"command,omitempty"`
	Project ProjectID `json:"project"`
}

// WithBlocks returns the attempt's blocks, with those of one source replaced by what its newest run met.
func (a *Attempt) WithBlocks(source BlockSource, met []Blocked) []Blocked {
	blocks := slices.DeleteFunc(slices.Clone(a.Blocks), func(b Blocked) bool { return b.BlockSource == source })
	for _, block := range met {
		block.BlockSource = source
		blocks = append(blocks, block)
	}
	return blocks
}

// OpenBlocks returns the blocks that still matter. One that the work got round does not.
func (t *Task) OpenBlocks() []Blocked {
	if t.State.Closed() {
		return nil
	}
	proven := t.State == Ready && t.CheckStanding() == StandingPassed && !t.Last().Unchanged
	var open []Blocked
	var targets []string
	for _, block := range t.Last().Blocks {
		switch {
		case block.During == ForRun:
		case !t.State.Settled():
			continue
		case block.During == ForCheck && t.State == Ready && !t.CheckStanding().Unproven():
			continue
		case proven && (block.During == ForTurn || block.During == ForCheckoutHook):
			continue
		}
		if !slices.Contains(targets, block.Target) {
			targets = append(targets, block.Target)
		}
		if slices.Index(targets, block.Target) < MaxBlocks {
			open = append(open, block)
		}
	}
	return open
}

func (t *Task) allowsUnblock(inTerminal bool) error {
	blocks := t.OpenBlocks()
	if len(blocks) == 0 {
		return wrongState("The sandbox has kept nothing from task %s, so there is nothing to allow.", t.ID)
	}
	if t.RetryAfter(blocks) == ForRun {
		return nil
	}
	return t.requireIdle(OpUnblock, inTerminal)
}

// RetryAfter says what must run again once blocks are allowed: the checks, the run
// command or a turn. After a commit hook it is the user who merges or pushes again.
func (t *Task) RetryAfter(blocks []Blocked) Purpose {
	verdict := t.Last().Verdict
	setUp := BlockedDuring(blocks, ForSetup)
	switch {
	case BlockedDuring(blocks, ForCheck), setUp && verdict != nil && verdict.AwaitsChecks():
		return ForCheck
	case setUp && verdict != nil && verdict.Reason == SetupFailed:
		return ForTurn
	case BlockedDuring(blocks, ForCommitHook):
		return ForCommitHook
	case BlockedDuring(blocks, ForRun):
		return ForRun
	case BlockedDuring(blocks, ForTurn):
		return ForTurn
	case setUp:
		return ForSetup
	}
	return ForCheckoutHook
}

// BlockedDuring reports whether any of the blocks met something of that purpose.
func BlockedDuring(blocks []Blocked, purpose Purpose) bool {
	return slices.ContainsFunc(blocks, func(b Blocked) bool { return b.During == purpose })
}

// BlockTargets lists each path and host once.
func BlockTargets(blocks []Blocked) []string {
	var targets []string
	for _, block := range blocks {
		targets = append(targets, block.Target)
	}
	return distinct(targets)
}

var blockedNames = map[Purpose]string{
	ForTurn: "the agent", ForSetup: "the set-up", ForCheck: "a check", ForRun: "the run command",
	ForCommitHook: "a commit hook", ForCheckoutHook: "the post-checkout hook",
}

var neededVerbs = map[Need]string{NeedRead: "reading", NeedWrite: "writing to", NeedHost: "reaching"}

// DescribeBlocks says what the sandbox kept from whom, or is "".
func DescribeBlocks(blocks []Blocked) string {
	var who, what []string
	for _, block := range blocks {
		who = append(who, blockedNames[block.During])
		what = append(what, neededVerbs[block.Need]+" "+block.Target)
	}
	if who == nil {
		return ""
	}
	return "The sandbox kept " + strings.Join(distinct(who), " and ") + " from " + strings.Join(distinct(what), ", and from ") + "."
}

// Allowing returns the settings with the block's path or host listed.
func (s ProjectSettings) Allowing(block Blocked) ProjectSettings {
	var added ProjectSettings
	switch block.Need {
	case NeedRead:
		added.Reads = []string{block.Target}
	case NeedWrite:
		added.Caches = []string{block.Target}
	case NeedHost:
		added.Hosts = []string{block.Target}
	}
	return added.Over(s)
}
