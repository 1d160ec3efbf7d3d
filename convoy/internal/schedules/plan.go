package schedules

import (
	"cmp"
	"context"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/tasks"
	"drover/convoy/schedule"
	"drover/convoy/task"
)

const maxScheduleName = 80

// checkPlan refuses a plan that could not run now, so that nobody finds that out
// in the morning. It returns the plan in its canonical spelling, and adds its projects.
func (s *Service) checkPlan(ctx context.Context, p task.Plan) (_ task.Plan, projects []task.ProjectID, err error) {
	// A run gets nothing from the shell that adds its schedule.
	ctx = environ.WithCaller(ctx, nil)
	rule, err := schedule.Parse(p.Cron, p.Zone)
	switch {
	case err != nil:
	case len(p.Repos) == 0:
		err = task.Refuse(task.CodeInvalid, "The schedule has no project; choose at least one.")
	default:
		_, err = s.Convoys.CheckConvoy(api.NewConvoy{Prompt: p.Prompt, Limit: p.Limit})
		err = cmp.Or(err, p.Budget.Check())
	}
	if err != nil {
		return p, nil, err
	}
	p.Name = task.OneLine(p.Name, maxScheduleName)
	p.Cron = rule.Cron
	p.Zone = rule.Zone
	if len(p.Agents) == 0 {
		p.Agents = []task.Options{{}}
	}
	var placements []tasks.Placement
	for _, repo := range p.Repos {
		var checked tasks.CheckedTask
		for i, options := range p.Agents {
			request := api.NewTask{Options: options, Repo: repo, Base: p.Base, Prompt: p.Prompt, Checks: p.Checks}
			if checked, err = s.Tasks.CheckTask(ctx, request); err != nil {
				return p, nil, err
			}
			// The only agent is written down, or the runs would fail once a second one is installed.
			if options.Agent != "" || checked.Placement.TookOnlyAgent {
				p.Agents[i] = checked.Request.Options
			}
			if checked.ModeIsDefault {
				// Each project may have its own, and may change it.
				p.Agents[i].Mode = ""
			}
		}
		if p.Fetch {
			if _, err := checked.Placement.Repo.UpstreamOf(ctx, checked.Placement.Base); err != nil {
				return p, nil, err
			}
		}
		placements = append(placements, checked.Placement)
	}
	p.Repos = nil
	for _, checked := range placements {
		project, err := s.Projects.Adopt(ctx, checked.Repo)
		if err != nil {
			return p, nil, err
		}
		if !slices.Contains(projects, project.ID) {
			p.Repos = append(p.Repos, project.Path)
			projects = append(projects, project.ID)
		}
	}
	return p, projects, nil
}

// scheduleAllowance returns this month's allowance, or nil if there is no budget.
func (s *Service) scheduleAllowance(saved task.Schedule) *task.Allowance {
	if saved.Budget == (task.Budget{}) {
		return nil
	}
	now := s.Queue.Now()
	if rule, err := schedule.Parse(saved.Cron, saved.Zone); err == nil {
		now = rule.Local(now)
	}
	// A store that cannot be read starts no turn either.
	spends, _ := s.Store.Spends(time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, now.Location()))
	return new(saved.Budget.Against(slices.DeleteFunc(spends, func(spend task.Spend) bool { return spend.Schedule != saved.ID })))
}

// overBudget returns a sentence with no full stop if the schedule's budget is spent.
func (s *Service) overBudget(saved task.Schedule) string {
	if allowance := s.scheduleAllowance(saved); allowance != nil && allowance.Spent() {
		return "The schedule's budget for this month is spent (" + allowance.String() + ")"
	}
	return ""
}

// BudgetHold holds the turns of a schedule whose budget is spent.
func (s *Service) BudgetHold(id string) queue.Hold {
	saved, _ := s.Store.Schedule(id) // One that is gone has no budget.
	why := s.overBudget(saved)
	if why == "" {
		return queue.Hold{}
	}
	return queue.Hold{Rule: task.HoldScheduleBudget, Why: why, Timed: true}
}
