package closing

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"drover/convoy/task"
)

func TestEveryWayOfWritingTheFormGivesTheSameReport(t *testing.T) {
	want := Report{Summary: "Retries five times.", Assumptions: []string{"A 5xx is retried.", "A 4xx is not."}}
	for _, answer := range []string{
		"I looked around.\n\nSummary: Retries five times.\nAssumptions:\n- A 5xx is retried.\n- A 4xx is not.",
		"\ufeffSUMMARY: Retries five times.\r\nASSUMPTIONS:\r\n* A 5xx is retried.\r\n* A 4xx is not.\r\n",
		"## Summary\n\nRetries\nfive times.\n\n## Assumptions\n\n1. A 5xx is retried.\n\n2) A 4xx\n   is not.\n\nTell me if you want more.",
		"**Summary:** Retries **five** times.\n\n**Assumptions:**\n• A 5xx is retried.\n• A 4xx is not.\n---\nBye",
		"- **Summary**: Retries five times.\n- __Assumptions__:\n  - A 5xx is retried.\n  - A 4xx is not.",
		"### ✅ Summary of changes\nRetries five times.\n### Assumptions made\n- A 5xx is retried.\n- A 4xx is not.\n## Next\n- More",
		"1. Summary — Retries five times.\n2. Assumptions: A 5xx is retried.\n- A 4xx is not.",
		"Summary: Retries five times. Assumptions:\n- A 5xx is retried.\n- A 4xx is not.",
		"Assumptions:\n- A 5xx is retried.\n- A 4xx is not.\n\nSummary: Retries five times.",
		"Summary: an early one\n```yaml\nsummary: code\n```\nSummary: Retries five times.\nAssumed:\n- A 5xx is retried.\n- A 4xx is not.",
		"Done.\n```\nSummary: Retries five times.\nAssumptions:\n- A 5xx is retried.\n- A 4xx is not.\n```",
		"# Done\nRetries five times.\n```yaml\nassumptions: code\n```\n\nAssumptions:\n- A 5xx is retried.\n- A 4xx is not.",
	} {
		assert.Equal(t, want, Read(answer), answer)
	}
}

func TestNoneIsNoAssumption(t *testing.T) {
	for _, none := range []string{"", "none", " None.", "\n- None", "N/A", "_none_", "(none)", "No assumptions were made.", "-", "none\n\nGood night."} {
		assert.Equal(t, Report{Summary: "Done."}, Read("Summary: Done.\nAssumptions: "+none), none)
	}
	assert.Equal(t, []string{"None of the callers passes nil."}, Read("Assumptions: None of the callers passes nil.").Assumptions)
}

func TestOrdinaryWordsAreNoLabel(t *testing.T) {
	const answer = "Summary statistics now skip **/*.go and a/**/b. Assumed values are marked."
	assert.Equal(t, Report{Summary: answer}, Read(answer))
}

func TestAReportIsBoundedAndPlain(t *testing.T) {
	report := Read("Summary: \x1b[2J" + strings.Repeat("long ", 10_000) + "\nAssumptions:\n" + strings.Repeat("- one\n", 100))
	assert.NotContains(t, report.Summary, "\x1b")
	assert.LessOrEqual(t, len([]rune(report.Summary)), longestSummary)
	assert.Equal(t, "… and 80 more assumptions in the agent's answer.", report.Assumptions[mostAssumptions])
}

func TestTheAnswerIsToTheUsersOwnRequest(t *testing.T) {
	said := func(result string) *task.Verdict { return &task.Verdict{State: task.Ready, Result: result} }
	cutShort := &task.Verdict{State: task.NeedsAttention, Reason: task.Timeout, Result: "half"}
	for want, attempts := range map[string][]task.Attempt{
		"first":     {{Verdict: said("first")}, {Cause: task.CauseAutopilot, Verdict: cutShort}, {Repeats: true, Verdict: said("repair")}},
		"retried":   {{Verdict: said("retried")}, {CheckRetry: 1, Verdict: said("repair")}},
		"fixed":     {{Verdict: said("fixed")}, {Repair: true, Verdict: said("repair")}},
		"second":    {{Verdict: said("first")}, {Verdict: said("second")}, {Cause: task.CauseAutopilot, Verdict: said("repair")}},
		"went on":   {{Verdict: cutShort}, {Cause: task.CauseAutopilot, Verdict: said("went on")}, {Cause: task.CauseAutopilot, Verdict: said("repair")}},
		"repeated":  {{Verdict: cutShort}, {Repeats: true, Verdict: said("repeated")}},
		"meanwhile": {{Verdict: said("meanwhile")}, {}},
	} {
		assert.Equal(t, want, Answer(task.Task{Attempts: attempts}))
	}
}

func TestOnlyATaskOnAutopilotIsToldThatNobodyIsThere(t *testing.T) {
	watched := task.Task{Attempts: []task.Attempt{{}}}
	assert.Empty(t, Note(watched))
	watched.SetAutopilot(true)
	assert.Contains(t, Note(watched), "Assumptions:")
	watched.Last().Schema = "{}"
	assert.Equal(t, nobodyIsThere, Note(watched))
}
