package batches

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"drover/convoy/api"
	"drover/convoy/attach"
	"drover/convoy/fleet"
	"drover/convoy/internal/tasks"
	"drover/convoy/projectfile"
	"drover/convoy/task"
)

// kind is what an item may ask for besides its prompt. The items of one kind share one check of Git and the agent.
type kind struct {
	repo  string
	agent task.AgentID
	model string
}

func kindOf(item api.BatchItem) kind { return kind{item.Repo, item.Agent, item.Model} }

// plan is a request after its checks.
type plan struct {
	// items have their Repo and Agent, or their Problem.
	items []api.BatchItem
	// kinds holds each kind's checked request, and kindAt the index there of each item's.
	kinds  []tasks.CheckedTask
	kindAt []int
}

// CheckBatch says what CreateBatch would do, and changes nothing.
func (s *Service) CheckBatch(ctx context.Context, request api.NewBatch) (api.BatchList, error) {
	p, err := s.check(ctx, request)
	if err != nil {
		return api.BatchList{}, err
	}
	return api.BatchList{Title: request.Title, Items: p.items, Notes: p.notes(ctx)}, nil
}

// check refuses only what is wrong with the request as a whole.
func (s *Service) check(ctx context.Context, request api.NewBatch) (p plan, err error) {
	if err := s.checkWhole(request); err != nil {
		return p, err
	}
	p.items = slices.Clone(request.Items)
	var kinds []kind
	for i := range p.items {
		item := &p.items[i]
		item.Number = cmp.Or(item.Number, i+1)
		item.Title = task.TitleOf(item.Prompt)
		if item.Project != "" && item.Repo == "" {
			item.Problem = cmp.Or(item.Problem, "Its project was not found; choose one.")
		}
		if !slices.Contains(kinds, kindOf(*item)) {
			kinds = append(kinds, kindOf(*item))
		}
		p.kindAt = append(p.kindAt, slices.Index(kinds, kindOf(*item)))
	}
	markOrderProblems(p.items)
	p.kinds = make([]tasks.CheckedTask, len(kinds))
	refusals := make([]error, len(kinds))
	fleet.Each(len(kinds), func(i int) { p.kinds[i], refusals[i] = s.Tasks.CheckTask(ctx, kinds[i].request(request.Each)) })
	for i := range p.items {
		item := &p.items[i]
		if item.Problem != "" {
			continue
		}
		asked := p.kinds[p.kindAt[i]].Request
		if err := cmp.Or(refusals[p.kindAt[i]], task.CheckPrompt(item.Prompt), s.Roster.CheckPrompt(asked.Agent, item.Prompt)); err != nil {
			item.Problem = err.Error()
			continue
		}
		item.Repo = asked.Repo
		item.Agent = asked.Agent
		item.Model = asked.Model
	}
	return p, ctx.Err()
}

func (s *Service) checkWhole(request api.NewBatch) error {
	follows := func(item api.BatchItem) bool { return len(item.After) > 0 }
	switch {
	case len(request.Items) == 0:
		return task.Refuse(task.CodeInvalid, "A batch needs at least one item.")
	case len(request.Items) > task.MaxBatch:
		return task.Refuse(task.CodeInvalid, "That would be %d tasks, and a batch has at most %d; split it.", len(request.Items), task.MaxBatch)
	case !request.Deadline.IsZero() && !request.Deadline.After(s.Queue.Now()):
		return task.Refuse(task.CodeInvalid, "The deadline has passed, so no task could run; give a later one, with its time of day.")
	case request.Each.AfterMerge && request.Each.After == "" && !slices.ContainsFunc(request.Items, follows):
		return task.Refuse(task.CodeInvalid, "No item waits for another, so there is no merge to wait for; give --after, or leave out --once-merged.")
	}
	_, err := attach.Check(request.Each.Attach)
	return cmp.Or(request.Check(), request.Each.Budget.Check(), err)
}

// request returns what the items of a kind ask for. Their prompts are checked apart.
func (k kind) request(each api.NewTask) api.NewTask {
	each.Prompt = "An item of a batch"
	each.Autopilot = cmp.Or(each.Autopilot, new(true))
	each.AfterMerge = each.AfterMerge && each.After != ""
	each.Repo = cmp.Or(k.repo, each.Repo)
	if k.agent != "" && each.Agent != "" && !strings.EqualFold(string(k.agent), string(each.Agent)) {
		// These were chosen for another agent.
		each.Model = ""
		each.Effort = ""
		each.Account = ""
	}
	each.Agent = cmp.Or(k.agent, each.Agent)
	each.Model = cmp.Or(k.model, each.Model)
	return each
}

// refusal names the first item that has a problem, or is nil.
func (p plan) refusal() error {
	faulty := slices.DeleteFunc(slices.Clone(p.items), func(item api.BatchItem) bool { return item.Problem == "" })
	if len(faulty) == 0 {
		return nil
	}
	first := faulty[0]
	differs := func(item api.BatchItem) bool { return item.Problem != first.Problem }
	if len(p.items) > 1 && !slices.ContainsFunc(p.items, differs) {
		return task.Refuse(task.CodeInvalid, "Nothing was started, because every item has the same problem: %s", first.Problem)
	}
	where := ""
	if first.Line > 0 {
		where = fmt.Sprintf(" on line %d", first.Line)
	}
	others := ""
	if len(faulty) > 1 {
		others = fmt.Sprintf(" In all, %d of the %d items have a problem.", len(faulty), len(p.items))
	}
	return task.Refuse(task.CodeInvalid, "Nothing was started, because of item %d%s, “%s”: %s%s", first.Number, where, task.OneLine(first.Title, 60), first.Problem, others)
}

// notes says what may surprise the user in the morning, once for each project.
func (p plan) notes(ctx context.Context) (notes []string) {
	seen := map[[2]string]bool{}
	for i, item := range p.items {
		if item.Problem != "" {
			continue
		}
		for _, place := range p.kinds[p.kindAt[i]].Placements() {
			if key := [2]string{place.Repo.Path(), place.Folder}; !seen[key] {
				seen[key] = true
				notes = append(notes, notesOn(ctx, place)...)
			}
		}
	}
	return notes
}

func notesOn(ctx context.Context, p tasks.Placement) (notes []string) {
	name := task.ProjectName(p.Repo.Path())
	offersCheck := slices.ContainsFunc(p.Undecided, func(c task.Command) bool { return c.Purpose == task.ForCheck })
	if len(p.Own.Over(p.ProjectSettings).Checks) == 0 && !offersCheck {
		notes = append(notes, name+" has no checks, so none of its tasks can be proven, and each waits for you to take it in. Give the batch a check, or set one in the project's settings.")
	}
	if len(p.Undecided) > 0 {
		notes = append(notes, fmt.Sprintf("%s has %s in %s that you have yet to approve. Its tasks wait until you have, so do that before you leave.", name, task.Count(len(p.Undecided), "command"), projectfile.Name))
	}
	// The repository has just been read, and a note is no reason to fail.
	if paths, _ := p.Repo.Uncommitted(ctx); len(paths) > 0 {
		notes = append(notes, name+" has uncommitted changes, which its tasks do not get: "+task.Names(paths, 3)+".")
	}
	if p.Folder != "" {
		notes = append(notes, "In "+name+" the agents start in "+p.Folder+".")
	}
	if p.Base.Note != "" {
		notes = append(notes, name+": "+p.Base.Note)
	}
	return append(notes, p.Source.UnusedSettings(ctx, p.Repo)...)
}
