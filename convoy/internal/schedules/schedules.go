package schedules

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"drover/convoy/api"
	"drover/convoy/schedule"
	"drover/convoy/task"
)

const previewRuns = 5

// Rule explains a calendar rule.
func (s *Service) Rule(cron, zone string) (api.Rule, error) {
	rule, err := schedule.Parse(cron, zone)
	if err != nil {
		return api.Rule{}, err
	}
	return api.Rule{Cron: rule.Cron, Zone: rule.Zone, Words: rule.Words(), Next: rule.Upcoming(s.State.now(), previewRuns)}, nil
}

// Schedules returns every schedule, by name.
func (s *Service) Schedules(ctx context.Context) ([]api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	all, err := s.runSchedules()
	described := make([]api.Schedule, len(all))
	for i, saved := range all {
		described[i] = s.describeSchedule(saved)
	}
	slices.SortFunc(described, func(a, b api.Schedule) int { return cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)) })
	return described, err
}

// Schedule returns one schedule.
func (s *Service) Schedule(ctx context.Context, name string) (api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return api.Schedule{}, err
	}
	defer release()
	saved, err := s.findSchedule(name)
	if err != nil {
		return api.Schedule{}, err
	}
	return s.describeSchedule(saved), nil
}

// findSchedule returns a schedule that is up to date. The caller holds scheduler.changing.
func (s *Service) findSchedule(name string) (task.Schedule, error) {
	all, err := s.runSchedules()
	if err != nil {
		return task.Schedule{}, err
	}
	name = task.OneLine(name, 200)
	var found []task.Schedule
	for _, saved := range all {
		if saved.ID == name || strings.EqualFold(saved.Name, name) {
			return saved, nil
		}
		if name != "" && strings.HasPrefix(saved.ID, strings.ToLower(name)) {
			found = append(found, saved)
		}
	}
	switch len(found) {
	case 0:
		return task.Schedule{}, task.Refuse(task.CodeNotFound, "There is no schedule %q; `drover schedule list` shows their ids and names.", name)
	case 1:
		return found[0], nil
	}
	return task.Schedule{}, task.Refuse(task.CodeInvalid, "More than one schedule starts with %q; give more of the id.", name)
}

func (s *Service) describeSchedule(saved task.Schedule) api.Schedule {
	d := api.Schedule{
		ID: saved.ID, Plan: s.planNow(saved), Paused: saved.Paused, Trouble: saved.Trouble, Failures: saved.Failures,
		Next: []time.Time{}, Runs: append([]task.Run{}, saved.Runs...), Created: saved.Created,
	}
	rule, err := schedule.Parse(saved.Cron, saved.Zone)
	if err != nil {
		d.Trouble = err.Error()
		return d
	}
	d.Words = rule.Words()
	if !saved.Paused {
		d.Next = schedule.Pending(rule, saved.Ledger, s.State.now(), previewRuns)
	}
	for i := range d.Runs {
		d.Runs[i].Due = rule.Local(d.Runs[i].Due)
	}
	d.Allowance = s.scheduleAllowance(saved)
	return d
}

// planNow returns a schedule's plan, with each project where it is now.
func (s *Service) planNow(saved task.Schedule) task.Plan {
	saved.Repos = slices.Clone(saved.Repos)
	for i, id := range saved.Projects {
		if project, err := s.Store.Project(id); err == nil {
			saved.Repos[i] = project.Path
		}
	}
	if !saved.TakesDefaultMode {
		saved.Agents = slices.Clone(saved.Agents)
		for i := range saved.Agents {
			saved.Agents[i].Mode = cmp.Or(saved.Agents[i].Mode, task.ModeDefault)
		}
	}
	return saved.Plan
}

// changeSchedule stores a change to a schedule. The change may also give it another id, to copy it.
func (s *Service) changeSchedule(ctx context.Context, name string, change func(*task.Schedule) error) (api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return api.Schedule{}, err
	}
	defer release()
	saved, err := s.findSchedule(name)
	if err != nil {
		return api.Schedule{}, err
	}
	err = change(&saved)
	if err != nil {
		return api.Schedule{}, err
	}
	return s.describeSchedule(saved), s.putSchedule(saved)
}

// nameSchedule refuses a name that is taken, and makes a free one from stem if there is none.
func (s *Service) nameSchedule(saved *task.Schedule, stem string) error {
	all, err := s.Store.Schedules()
	taken := func() bool {
		return slices.ContainsFunc(all, func(other task.Schedule) bool {
			return other.ID != saved.ID && strings.EqualFold(other.Name, saved.Name)
		})
	}
	if saved.Name != "" && taken() {
		return task.Refuse(task.CodeInvalid, "There is already a schedule %q; choose another name.", saved.Name)
	}
	saved.Name = cmp.Or(saved.Name, stem)
	for n := 2; taken(); n++ {
		saved.Name = fmt.Sprintf("%s %d", stem, n)
	}
	return err
}

// insertSchedule stores a schedule that owes nothing up to now.
func (s *Service) insertSchedule(ctx context.Context, saved task.Schedule, stem string) (api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return api.Schedule{}, err
	}
	defer release()
	if err := s.nameSchedule(&saved, stem); err != nil {
		return api.Schedule{}, err
	}
	schedule.Begin(&saved.Ledger, s.State.now())
	return s.describeSchedule(saved), s.putSchedule(saved)
}

// AddSchedule checks a plan and schedules it.
func (s *Service) AddSchedule(ctx context.Context, plan task.Plan) (api.Schedule, error) {
	plan, projects, err := s.checkPlan(ctx, plan)
	if err != nil {
		return api.Schedule{}, err
	}
	return s.insertSchedule(ctx, s.newSchedule(plan, projects), task.TitleOf(plan.Prompt))
}

func (s *Service) newSchedule(plan task.Plan, projects []task.ProjectID) task.Schedule {
	return task.Schedule{ID: string(s.Ledger.NewID()), Plan: plan, Projects: projects, TakesDefaultMode: true, Created: s.State.now().UTC()}
}

// SetSchedule replaces a schedule's plan. A new rule holds from now on.
func (s *Service) SetSchedule(ctx context.Context, name string, plan task.Plan) (api.Schedule, error) {
	plan, projects, err := s.checkPlan(ctx, plan)
	if err != nil {
		return api.Schedule{}, err
	}
	return s.changeSchedule(ctx, name, func(saved *task.Schedule) error {
		if plan.Cron != saved.Cron || plan.Zone != saved.Zone {
			schedule.Begin(&saved.Ledger, s.State.now())
		}
		if plan.Prompt != saved.Prompt {
			// The new work has been done on no base yet.
			saved.Bases = nil
		}
		saved.Plan = plan
		saved.TakesDefaultMode = true
		saved.Projects = projects
		return s.nameSchedule(saved, task.TitleOf(plan.Prompt))
	})
}

// PauseSchedule stops further runs, and gives up on one that waits to fetch again.
func (s *Service) PauseSchedule(ctx context.Context, name string) (api.Schedule, error) {
	return s.changeSchedule(ctx, name, func(saved *task.Schedule) error {
		if run := schedule.Live(saved); run != nil && run.State == task.RunStarting && s.State.launches[saved.ID] == nil {
			schedule.End(saved, task.RunStopped, "The schedule was paused.")
		}
		saved.Paused = true
		return nil
	})
}

// ResumeSchedule goes on from now.
func (s *Service) ResumeSchedule(ctx context.Context, name string) (api.Schedule, error) {
	return s.changeSchedule(ctx, name, func(saved *task.Schedule) error {
		if saved.Paused {
			saved.Paused = false
			saved.Trouble = ""
			saved.Failures = 0
			schedule.Begin(&saved.Ledger, s.State.now())
		}
		return nil
	})
}

// DuplicateSchedule returns a paused copy, so that the same work does not run twice before it is edited.
func (s *Service) DuplicateSchedule(ctx context.Context, name string) (api.Schedule, error) {
	return s.changeSchedule(ctx, name, func(saved *task.Schedule) error {
		stem := task.OneLine(saved.Name, maxScheduleName-10) + " copy"
		*saved = s.newSchedule(s.planNow(*saved), saved.Projects)
		saved.Name = ""
		saved.Paused = true
		return s.nameSchedule(saved, stem)
	})
}

// RemoveSchedule forgets a schedule. Its tasks stay.
func (s *Service) RemoveSchedule(ctx context.Context, name string) (api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return api.Schedule{}, err
	}
	defer release()
	saved, err := s.findSchedule(name)
	if err != nil {
		return api.Schedule{}, err
	}
	if launch := s.State.launches[saved.ID]; launch != nil {
		launch.cancel()
	}
	s.State.removed[saved.ID] = saved
	defer s.schedulesChanged()
	return s.describeSchedule(saved), s.Store.DeleteSchedule(saved.ID)
}

// RestoreSchedule undoes a removal.
func (s *Service) RestoreSchedule(ctx context.Context, id string) (api.Schedule, error) {
	release, err := s.State.changing.Take(ctx)
	if err != nil {
		return api.Schedule{}, err
	}
	saved, known := s.State.removed[id]
	delete(s.State.removed, id)
	release()
	if !known {
		return api.Schedule{}, task.Refuse(task.CodeNotFound, "No schedule %q was removed since the engine started; add it again.", task.OneLine(id, 60))
	}
	stem := saved.Name
	saved.Name = ""
	return s.insertSchedule(ctx, saved, stem)
}
