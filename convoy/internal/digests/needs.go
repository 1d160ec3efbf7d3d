package digests

import (
	"cmp"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/task"
)

// needOrder begins with what holds other work up.
var needOrder = []api.NeedKind{
	api.NeedSignIn, api.NeedBudget, api.NeedCommands, api.NeedCanary, api.NeedQuestion, api.NeedPermission, api.NeedPlan, api.NeedRace,
	api.NeedSecret, api.NeedHeld, api.NeedConflict, api.NeedFailedCheck, api.NeedAttention, api.NeedChecks,
}

func (p *page) addNeed(shown api.DigestTask, need api.Need) {
	need.Task = &shown
	need.Title = shown.Title
	need.Project = shown.Project
	need.ProjectName = shown.ProjectName
	login := task.Login{Agent: shown.Agent, Account: shown.Account}
	// Another agent sees only the task's own worktree, so it cannot help with what the rehearsal found.
	helps := shown.State == task.NeedsAttention && slices.Contains([]api.NeedKind{api.NeedFailedCheck, api.NeedConflict, api.NeedAttention}, need.Kind)
	if fallback, set := p.fallbacks[shown.Agent]; set && helps && fallback != login {
		need.Fallback = &fallback
	}
	p.Needs = append(p.Needs, need)
}

// sharedNeed tells apart the needs that several tasks can have in common.
type sharedNeed struct {
	kind  api.NeedKind
	about string
}

// share returns the page's need about something, and adds it the first time.
func (p *page) share(about string, need api.Need) *api.Need {
	key := sharedNeed{need.Kind, about}
	if _, added := p.shared[key]; !added {
		p.shared[key] = len(p.Needs)
		p.Needs = append(p.Needs, need)
	}
	return &p.Needs[p.shared[key]]
}

func (p *page) addPaused(shown api.DigestTask, pause task.QuotaPause) {
	need := p.share(pause.Subject(), api.Need{Kind: api.NeedSignIn, Title: pause.Subject(), Login: &pause.Login, Sentence: sentence(pause.Describe(time.Now()))})
	need.Waiting = append(need.Waiting, shown)
}

// addBatchLimit leaves the words to [Service.nameBatchLimits].
func (p *page) addBatchLimit(shown api.DigestTask) {
	need := p.share(string(shown.Batch), api.Need{Kind: api.NeedBudget, Batch: shown.Batch})
	need.Waiting = append(need.Waiting, shown)
}

// addCanary reports false while the canary of the task's convoy is still at work.
func (p *page) addCanary(shown api.DigestTask) bool {
	if p.open[p.canaries[shown.Convoy]].State.Active() {
		return false
	}
	need := p.share(string(shown.Convoy), api.Need{
		Kind: api.NeedCanary, Title: shown.Title, Convoy: shown.Convoy,
		Sentence: "The rest of this convoy starts once you approve its first task, the canary.",
	})
	need.Waiting = append(need.Waiting, shown)
	return true
}

func (p *page) addRival(t task.Task, shown api.DigestTask) {
	need := p.share(string(t.Convoy)+" "+string(shown.Project), api.Need{
		Kind: api.NeedRace, Title: t.Title, Project: shown.Project, ProjectName: shown.ProjectName,
		Sentence: "Only one task of this race lands. Choose it.",
	})
	need.Rivals = append(need.Rivals, shown)
}

// addCommands reports false if none of the task's projects has commands to approve.
func (p *page) addCommands(t task.Task, shown api.DigestTask) bool {
	for _, w := range t.Workspaces {
		commands := p.asked[w.Project]
		if len(commands) == 0 {
			continue
		}
		name := p.names.of(w)
		need := p.share(string(w.Project), api.Need{
			Kind: api.NeedCommands, Title: "Settings of " + name, Project: w.Project, ProjectName: name, Commands: commands,
			Sentence: "The repository asks for " + task.Count(len(commands), "command") + " that you have not approved or declined.",
		})
		need.Waiting = append(need.Waiting, shown)
		return true
	}
	return false
}

// addAsk reports false if the agent has asked for nothing that the user can give now.
func (p *page) addAsk(shown api.DigestTask) bool {
	request := slices.IndexFunc(shown.Requests, func(r task.Petition) bool { return r.Open() || shown.Action == task.ActionAllow })
	switch {
	case len(shown.Questions) > 0:
		p.addNeed(shown, api.Need{Kind: api.NeedQuestion, Sentence: task.OneLine(shown.Questions[0].Text, 1000)})
	case request >= 0:
		p.addNeed(shown, api.Need{Kind: api.NeedPermission, Sentence: sentence("The agent asks to " + shown.Requests[request].Summary(200))})
	default:
		return false
	}
	return true
}

// addUnready adds the need of a task that has failed or was stopped.
func (p *page) addUnready(t task.Task, shown api.DigestTask) {
	why := sentence(cmp.Or(handedOverBecause(t), shown.Detail, t.State.Label()))
	switch {
	case p.addAsk(shown):
	case shown.Plan != nil:
		p.addNeed(shown, api.Need{Kind: api.NeedPlan, Sentence: "Its plan waits for your approval."})
	case shown.Action == task.ActionOpenProject && p.addCommands(t, shown):
	case shown.Reason == task.SetupFailed:
		// Its cause may have been put right since, which only the advice says.
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: sentence(why + " " + shown.Advice)})
	case shown.Action == task.ActionFixMerge && t.Proof.Failure != nil:
		p.addNeed(shown, api.Need{Kind: api.NeedFailedCheck, Sentence: why, Failed: failures(t.Proof.Failure.Checks), Together: true})
	case shown.Action == task.ActionFixChecks:
		p.addNeed(shown, api.Need{Kind: api.NeedFailedCheck, Sentence: why, Failed: failures(t.Last().Checks)})
	case shown.Reason == task.Conflict:
		p.addNeed(shown, api.Need{Kind: api.NeedConflict, Sentence: why, Files: t.ConflictedFiles()})
	default:
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: why})
	}
}

// handedOverBecause returns the autopilot's last word on the last turn, which also says what was tried.
func handedOverBecause(t task.Task) string {
	steps := stepsOf(t)
	if len(steps) == 0 {
		return ""
	}
	last := steps[len(steps)-1]
	final := last.Kind == task.StepHandOver || last.Kind == task.StepFailsOnBase
	// A step about the rehearsal says nothing of a failure that came later.
	aboutRehearsal := t.Rehearsal != nil && t.Rehearsal.At.After(t.Last().Ended)
	if !final || last.Attempt != t.Last().Number || aboutRehearsal {
		return ""
	}
	return last.Why
}

// addHandedOver adds the need of a ready task that the rehearsal has left to the user.
func (p *page) addHandedOver(t task.Task, shown api.DigestTask, why string) {
	r := cmp.Or(t.Rehearsal, &task.Rehearsal{})
	refusal := cmp.Or(r.Refusal, &task.Refusal{})
	switch {
	case r.Outcome == task.RehearsalConflict:
		p.addNeed(shown, api.Need{Kind: api.NeedConflict, Sentence: sentence(why), Files: refusal.Files})
	case r.Outcome == task.RehearsalFailed:
		p.addNeed(shown, api.Need{Kind: api.NeedFailedCheck, Sentence: sentence(why), Failed: failures(r.Failure.Checks), Together: true})
	case len(refusal.Secrets) > 0:
		p.addNeed(shown, secretNeed(refusal.Secrets))
	case len(refusal.Held) > 0:
		p.addNeed(shown, heldNeed(refusal.Held))
	case refusal.Code == task.CodeUnapproved && p.addCommands(t, shown):
	default:
		p.addNeed(shown, api.Need{Kind: api.NeedAttention, Sentence: sentence(why), Files: refusal.Files})
	}
}

// failures keeps the end of each failed check's output. The task has all of it.
func failures(checks []task.Check) (failed []task.Check) {
	const mostOutput = 2 << 10
	for _, check := range checks {
		if check.Failed() {
			check.Execution = check.Shortened(mostOutput)
			failed = append(failed, check)
		}
	}
	return failed
}

func heldNeed(held []task.Weakening) api.Need {
	need := api.Need{Kind: api.NeedHeld, Sentence: "It may weaken its own checks."}
	for i, found := range held {
		if i < task.NamedFindings {
			need.Sentence += " " + sentence(found.Sentence())
		}
		need.Files = append(need.Files, found.Path)
		need.Accept = append(need.Accept, found.ID)
	}
	need.Files = distinct(need.Files)
	need.Sentence += unnamed(len(held)) + " It is left out until you have looked."
	return need
}

func secretNeed(secrets []task.Secret) api.Need {
	need := api.Need{Kind: api.NeedSecret, Sentence: "A likely secret would leave with this work."}
	for i, found := range secrets {
		if i < task.NamedFindings {
			need.Sentence += " " + found.Sentence()
		}
		if found.Path != "" {
			need.Files = append(need.Files, found.Path)
		}
		need.Accept = append(need.Accept, found.ID)
	}
	need.Files = distinct(need.Files)
	need.Accept = distinct(need.Accept)
	need.Sentence += unnamed(len(secrets))
	return need
}

func unnamed(findings int) string {
	if findings <= task.NamedFindings {
		return ""
	}
	return " The change has " + task.Count(findings-task.NamedFindings, "more such place") + "."
}

func noChecksNeed() api.Need {
	return api.Need{Kind: api.NeedChecks, Sentence: "It has no checks, so nothing proves it. Take it in as it is, or give the project a check."}
}
