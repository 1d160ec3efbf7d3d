package codex

import (
	"regexp"
	"time"

	"drover/agents"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// logLevels turns on the lines of stderr that this file reads, which tell what stdout does not.
const logLevels = "RUST_LOG=error,codex_core::responses_retry=warn,codex_sandboxing::violation=warn"

const toolError = `^\S+ +ERROR .*?codex_core::tools::router: error=`

// loggedDenials are what Codex refuses without asking: by a rule, by the policy
// "never", by its sandbox, or because `codex exec` has nobody to ask.
var loggedDenials = []struct {
	pattern func() *regexp.Regexp
	denial  task.Denial
}{
	{
		lazy.Regexp(toolError + `patch rejected: writing |^\S+ +ERROR codex_app_server.*"file change approval is not supported`),
		task.Denial{Operation: task.OpEdit, Permission: "fileChange"},
	},
	{
		lazy.Regexp(toolError + `approval policy is .*; reject command`),
		task.Denial{Operation: task.OpRun, Permission: "require_escalated"},
	},
	{
		lazy.Regexp(toolError + `\w+ failed.*Rejected\(\\"(?:` + "`(?P<command>.*)`" + ` rejected: |approval required|blocked by policy)`),
		task.Denial{Operation: task.OpRun, Permission: "rules"},
	},
	{
		// Codex guesses at these from a failed command's words. Its other guesses,
		// such as "permission denied", are too often a program's own error.
		lazy.Regexp(`^\S+ +WARN .*?codex_sandboxing::violation: .* reason=(read_only_file_system|operation_not_permitted)`),
		task.Denial{Operation: task.OpEdit, Permission: "sandbox", Target: "a protected path"},
	},
}

var withheldCall = lazy.Regexp(toolError + `unsupported call: \w*?(exec_command|shell|shell_command|write_stdin|view_image|spawn_agent|mcp__\w+)$`)

// Codex sleeps for as long as a 429 asks, and logs how long that is. A wait
// beyond longestWait is a spent quota, not a busy minute.
const longestWait = 2 * time.Minute

var limitedWait = lazy.Regexp(`^(\S+) +WARN codex_core::responses_retry: .* delay=(\S+) .*http_status_code=429`)

func (d *decoder) logged(line string, out *agents.Output) {
	for _, logged := range loggedDenials {
		if match := logged.pattern().FindStringSubmatch(line); match != nil {
			denial := logged.denial
			if at := logged.pattern().SubexpIndex("command"); at > 0 {
				denial.Target = match[at]
			}
			out.Deny("", denial)
		}
	}
	if match := withheldCall().FindStringSubmatch(line); match != nil && (d.turn.Mode.Restricted() || withholdableTool.MatchString(match[1])) {
		denyWithheld(match[1], out)
	}
	match := limitedWait().FindStringSubmatch(line)
	if match == nil || d.ended {
		return
	}
	if wait, err := time.ParseDuration(match[2]); err == nil && wait > longestWait {
		f := task.Failure{Reason: task.Quota, Message: "it was told to wait " + wait.Round(time.Second).String() + " (HTTP 429)"}
		if at, err := time.Parse(time.RFC3339, match[1]); err == nil {
			f.ResetsAt = at.Add(wait).Round(time.Second).UTC()
		}
		out.Fail(f)
		out.Abort = true
	}
}
