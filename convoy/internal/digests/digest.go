package digests

import (
	"cmp"
	"context"
	"slices"

	"drover/convoy/api"
	"drover/convoy/internal/ledger"
	"drover/convoy/rehearsal"
	"drover/convoy/task"
)

// Digest returns the digest of one project or, for "", of all.
func (s *Service) Digest(ctx context.Context, project task.ProjectID) (api.Digest, error) {
	// First, so that a digest which says that the night is done lists all of its results.
	status, err := s.Status(ctx)
	if err != nil {
		return api.Digest{}, err
	}
	p, err := s.readPage(ctx, project)
	if err != nil {
		return api.Digest{}, err
	}
	p.Done = status.NightOf(project).Done && p.Counts.Rehearsing == 0
	if p.Budget, err = s.budgetOf(ctx, p.tasks); err != nil {
		return api.Digest{}, err
	}
	p.LastMerge, err = s.lastMerge()
	return p.Digest, err
}

// page is a digest with the facts that it is made from.
type page struct {
	api.Digest
	// tasks are those that the digest covers, oldest first. open has those of other projects too.
	tasks []task.Task
	open  map[task.ID]task.Task
	lines map[task.ID]rehearsal.Line
	// races holds the open tasks of each convoy in each project.
	races     map[race][]task.Task
	canaries  map[task.ConvoyID]task.ID
	names     projectNames
	pauses    []task.QuotaPause
	fallbacks map[task.AgentID]task.Login
	// asked holds the commands of each project that wait for the user's approval.
	asked map[task.ProjectID][]task.Command

	// landing is the tasks of all Projects, in the order that they land.
	landing []api.DigestTask
	// unrehearsed are proven tasks that have yet to be given a place in it.
	unrehearsed []api.DigestTask
	// shared finds the one need that several tasks wait for.
	shared map[sharedNeed]int
}

type race struct {
	convoy  task.ConvoyID
	project task.ProjectID
}

func raceOf(t task.Task) race { return race{t.Convoy, t.Workspaces[0].Project} }

type projectNames map[task.ProjectID]string

func (s *Service) projectNames() (projectNames, error) {
	projects, err := s.Store.Projects()
	names := projectNames{}
	for _, project := range projects {
		names[project.ID] = project.Name
	}
	return names, err
}

func (n projectNames) of(w task.Workspace) string {
	return cmp.Or(n[w.Project], task.ProjectName(w.Repo))
}

func (n projectNames) named(t task.Task) api.NamedTask {
	return api.NamedTask{ID: t.ID, Title: t.Title, ProjectName: n.of(t.Workspaces[0]), Target: t.Workspaces[0].Target}
}

// readPage reads only records, so that its time does not depend on the repositories.
func (s *Service) readPage(ctx context.Context, project task.ProjectID) (*page, error) {
	p, passed, err := s.readFacts(ctx, project)
	if err != nil {
		return nil, err
	}
	described := map[task.ID]api.DigestTask{}
	for _, t := range p.tasks {
		shown, err := s.describe(t, p.names)
		if err != nil {
			return nil, err
		}
		p.count(t, shown)
		if p.place(t, shown) {
			described[t.ID] = shown
		}
	}
	for _, id := range passed {
		if shown, lands := described[id]; lands {
			p.addRehearsed(shown)
		}
	}
	p.addUnrehearsed()
	if err := s.nameBatchLimits(ctx, p); err != nil {
		return nil, err
	}
	p.finish()
	return p, nil
}

// readFacts also returns the tasks that have passed the rehearsal, in landing order.
func (s *Service) readFacts(ctx context.Context, project task.ProjectID) (p *page, passed []task.ID, err error) {
	if project != "" {
		if _, err := s.Store.Project(project); err != nil {
			return nil, nil, err
		}
	}
	p = &page{
		Digest: api.Digest{
			Needs: []api.Need{}, Projects: []api.DigestProject{},
			LeftOut: []api.DigestTask{}, Working: []api.DigestTask{}, Answered: []api.DigestTask{}, Others: []api.DigestTask{},
		},
		open: map[task.ID]task.Task{}, lines: map[task.ID]rehearsal.Line{}, races: map[race][]task.Task{},
		asked: map[task.ProjectID][]task.Command{}, canaries: map[task.ConvoyID]task.ID{}, shared: map[sharedNeed]int{},
		pauses: s.Queue.Status().QuotaPauses, fallbacks: s.Queue.Settings().Fallbacks,
	}
	if p.names, err = s.projectNames(); err != nil {
		return nil, nil, err
	}
	for id := range p.names {
		choices, err := s.Store.ProjectChoices(id)
		if err != nil {
			return nil, nil, err
		}
		p.asked[id] = choices.Asked
	}
	open, err := s.Store.OpenTasks()
	if err != nil {
		return nil, nil, err
	}
	lines, err := s.Rehearsals.Lines(ctx)
	if err != nil {
		return nil, nil, err
	}
	for _, line := range lines {
		p.lines[line.Task.ID] = line
		if line.Standing == rehearsal.Passed {
			passed = append(passed, line.Task.ID)
		}
	}
	slices.SortFunc(open, func(a, b task.Task) int { return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID)) })
	for _, t := range open {
		if _, known := p.canaries[t.Convoy]; t.Convoy != "" && !known {
			convoy, err := s.Store.FindConvoy(t.Convoy)
			if err != nil {
				return nil, nil, err
			}
			p.canaries[t.Convoy] = convoy.Canary
		}
		if line, found := p.lines[t.ID]; found {
			// The line was read later, and its standing is about its own copy.
			t = line.Task
		}
		p.open[t.ID] = t
		if t.Convoy != "" {
			p.races[raceOf(t)] = append(p.races[raceOf(t)], t)
		}
		if project == "" || ledger.WorkspaceIn(t, project) != nil {
			p.tasks = append(p.tasks, t)
		}
	}
	return p, passed, nil
}

func (p *page) count(t task.Task, shown api.DigestTask) {
	p.Used = p.Used.Plus(shown.Used)
	p.Counts.Repairs += shown.Repairs
	if shown.Repairs > 0 && t.State == task.Ready && p.lines[t.ID].Standing != rehearsal.NeedsUser {
		p.Counts.Repaired++
	}
	if asked := t.LastAsked().Queued; p.Since.IsZero() || asked.Before(p.Since) {
		p.Since = asked
	}
}

// finish puts the lists in order, and counts them.
func (p *page) finish() {
	slices.SortStableFunc(p.Needs, func(a, b api.Need) int {
		return cmp.Compare(slices.Index(needOrder, a.Kind), slices.Index(needOrder, b.Kind))
	})
	slices.SortStableFunc(p.Projects, func(a, b api.DigestProject) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Project, b.Project), cmp.Compare(a.Target, b.Target))
	})
	projects := map[task.ProjectID]bool{}
	for _, t := range p.tasks {
		for _, w := range t.Workspaces {
			projects[w.Project] = true
		}
	}
	p.Counts.Tasks = len(p.tasks)
	p.Counts.Projects = len(projects)
	p.Counts.ToMerge = len(p.landing)
	p.Counts.NeedYou = len(p.Needs)
	p.Counts.LeftOut = len(p.LeftOut)
	p.Counts.Working = len(p.Working)
	p.Counts.Answered = len(p.Answered)
	p.Counts.Others = len(p.Others)
}
