package convoy

import (
	"cmp"
	"context"
	"slices"
	"time"

	"drover/convoy/api"
	"drover/convoy/environ"
	"drover/convoy/schedule"
	"drover/convoy/task"
)

const maxScheduleName = 80

// checkPlan refuses a plan that could not run now, so that nobody finds that out
// in the morning. It returns the plan in its canonical spelling, and adds its projects.
func (e *Engine) checkPlan(ctx context.Context, p task.Plan) (_ task.Plan, projects []task.ProjectID, err error) {
	// A run gets nothing from the shell that adds its schedule.
	ctx = environ.WithCaller(ctx, nil)
	rule, err := schedule.Parse(p.Cron, p.Zone)
	switch {
	case err != nil:
	case len(p.Repos) == 0:
		err = task.Refuse(task.CodeInvalid, "The schedule has no project; choose at least one.")
	default:
		_, err = e.checkConvoy(api.NewConvoy{Prompt: p.Prompt, Limit: p.Limit})
		err = cmp.Or(err, p.Budget.Check())
	}
	if err != nil {
		return p, nil, err
	}
	p.Name, p.Cron, p.Zone = task.OneLine(p.Name, maxScheduleName), rule.Cron, rule.Zone
	if len(p.Agents) == 0 {
		p.Agents = []task.Options{{}}
	}
	var sites []site
	for _, repo := range p.Repos {
		var checked checkedTask
		for i, options := range p.Agents {
			request := api.NewTask{Options: options, Repo: repo, Base: p.Base, Prompt: p.Prompt, Checks: p.Checks}
			if checked, err = e.checkTask(ctx, request); err != nil {
				return p, nil, err
			}
			if options.Agent != "" {
				p.Agents[i] = checked.request.Options
			}
		}
		if p.Fetch {
			if _, err := checked.site.repo.UpstreamOf(ctx, checked.site.base); err != nil {
				return p, nil, err
			}
		}
		sites = append(sites, checked.site)
	}
	p.Repos = nil
	for _, checked := range sites {
		project, err := e.adopt(ctx, checked.repo)
		if err != nil {
			return p, nil, err
		}
		if !slices.Contains(projects, project.ID) {
			p.Repos, projects = append(p.Repos, project.Path), append(projects, project.ID)
		}
	}
	return p, projects, nil
}

// scheduleAllowance returns this month's allowance, or nil if there is no budget.
func (e *Engine) scheduleAllowance(s task.Schedule) *task.Allowance {
	if s.Budget == (task.Budget{}) {
		return nil
	}
	now := e.keeper.now()
	if rule, err := schedule.Parse(s.Cron, s.Zone); err == nil {
		now = rule.Local(now)
	}
	// A store that cannot be read starts no turn either.
	spends, _ := e.store.Spends(time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, now.Location()))
	return new(s.Budget.Against(slices.DeleteFunc(spends, func(spend task.Spend) bool { return spend.Schedule != s.ID })))
}

// overBudget returns a sentence with no full stop if the schedule's budget is spent.
func (e *Engine) overBudget(s task.Schedule) string {
	if allowance := e.scheduleAllowance(s); allowance != nil && allowance.Spent() {
		return "The schedule's budget for this month is spent (" + allowance.String() + ")"
	}
	return ""
}

// scheduleBudgetSpent is the queue's rule for the turns of a schedule's tasks.
func (r *round) scheduleBudgetSpent(t *turn) hold {
	id := t.task.Schedule
	if id == "" {
		return hold{}
	}
	why, known := r.scheduleHolds[id]
	if !known {
		s, _ := r.store.Schedule(id)
		if why = r.overBudget(s); r.scheduleHolds == nil {
			r.scheduleHolds = map[string]string{}
		}
		r.scheduleHolds[id] = why
	}
	if why == "" {
		return hold{}
	}
	return hold{rule: task.HoldScheduleBudget, why: why, timed: true}
}
