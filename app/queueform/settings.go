package queueform

import (
	"context"
	"fmt"
	"strings"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// Settings is the queue's part of the Settings page. Each choice is saved at once.
type Settings struct {
	// The page places these three.
	Limits, Exceptions, Awake *fyne.Container

	refresh func()
	session *session.Session
	loading session.Latest
	saving  int
	// queue has a nil Order until it has been read.
	queue api.Queue

	perAgent, perProject, review, memory, agentLimit, projectLimit *amount
	agent, project, fallback                                       *kit.Picker
	taskBudget, dayBudget                                          *Budget
	awake                                                          *kit.Check
	today, takesOver, sleep                                        *kit.Paragraph
}

// NewSettings returns the part, which follows the engine. refresh lays its page out again.
func NewSettings(s *session.Session, refresh func()) *Settings {
	p := &Settings{session: s, refresh: refresh, today: remark(""), takesOver: remark(""), sleep: kit.NewParagraph("", kit.Secondary.In(theme.Warning))}
	limitProblem := kit.Problem()
	exceptionProblem := kit.Problem()
	awakeProblem := kit.Problem()
	saves := func(problem *kit.Paragraph, change func(*task.QueueSettings)) func(string) {
		return func(refusal string) {
			problem.Say(refusal)
			if refusal == "" {
				p.save(problem, change)
			}
			p.refresh()
		}
	}
	count := func(problem *kit.Paragraph, none, format string, change func(*task.QueueSettings), presets ...float64) *amount {
		return newAmount(none, func(n float64) string { return fmt.Sprintf(format, digits(n)) }, saves(problem, change), presets...)
	}
	const atOnce, noLimit = "%s at once", "No limit"
	p.perAgent = count(limitProblem, noLimit, atOnce, func(q *task.QueueSettings) { q.PerAgent = p.perAgent.whole() }, 1, 2, 3, 4)
	p.perProject = count(limitProblem, noLimit, atOnce, func(q *task.QueueSettings) { q.PerProject = p.perProject.whole() }, 1, 2, 3, 4)
	p.review = count(limitProblem, noLimit, "At most %s", func(q *task.QueueSettings) { q.ReviewLimit = p.review.whole() }, 3, 5, 10, 20)
	p.memory = count(limitProblem, "Do not check", "%s MB", func(q *task.QueueSettings) { q.MinFreeMemoryMB = p.memory.whole() }, 200, 500, 1000, 4000)
	p.agentLimit = count(exceptionProblem, "As every agent", atOnce, func(q *task.QueueSettings) {
		q.AgentLimits = task.With(q.AgentLimits, p.agentID(), p.agentLimit.whole())
	}, 1, 2, 3, 4)
	p.projectLimit = count(exceptionProblem, "As every project", atOnce, func(q *task.QueueSettings) {
		q.ProjectLimits = task.With(q.ProjectLimits, task.ProjectID(p.project.Value()), p.projectLimit.whole())
	}, 1, 2, 3, 4)
	p.taskBudget = NewBudget(saves(limitProblem, func(q *task.QueueSettings) { q.TaskBudget = p.taskBudget.Value() }))
	p.dayBudget = NewBudget(saves(limitProblem, func(q *task.QueueSettings) { q.DayBudget = p.dayBudget.Value() }))
	p.awake = kit.NewCheck("Keep the computer awake while agents run", func(on bool) { p.save(awakeProblem, func(q *task.QueueSettings) { q.KeepAwake = on }) })
	p.agent = kit.NewPicker("Agent", func(string) { p.show() })
	p.project = kit.NewPicker("No project", func(string) { p.show() })
	p.fallback = kit.NewPicker("Wait for the reset", func(value string) {
		agent, account, _ := strings.Cut(value, "/")
		p.save(exceptionProblem, func(q *task.QueueSettings) {
			q.Fallbacks = task.With(q.Fallbacks, p.agentID(), task.Login{Agent: task.AgentID(agent), Account: account})
		})
	})
	p.project.Search = "Find a project"

	wide := func(picker *kit.Picker) fyne.CanvasObject { return kit.Width(180, picker) }
	p.Limits = kit.Column(10,
		kit.Choice("Per agent", p.perAgent.Picker, "How many tasks each agent may run."),
		kit.Choice("Per project", p.perProject.Picker, "How many tasks may run in each project."),
		kit.Choice("Review limit", p.review.Picker, "New tasks wait while this many results are ready for review."),
		kit.Choice("Free memory", p.memory.Picker, "With less than this free, no second task starts."),
		kit.Setting("Task budget", p.taskBudget.Container, remark("Once spent, no further turn starts.")),
		kit.Setting("Day budget", p.dayBudget.Container, p.today), limitProblem)
	p.Exceptions = kit.Column(10,
		kit.Setting("Project", kit.Row(8, wide(p.project), wide(p.projectLimit.Picker)), remark("Its own limit, in place of “Per project”.")),
		kit.Setting("Agent", kit.Row(8, wide(p.agent), wide(p.agentLimit.Picker)), remark("Its own limit, in place of “Per agent”.")),
		kit.Setting("Its fallback", wide(p.fallback), p.takesOver), exceptionProblem)
	p.Awake = kit.Column(2, p.awake, p.sleep, awakeProblem)
	s.OnAgents(p.show)
	s.OnProjects(p.show)
	p.show()
	return p
}

func remark(text string) *kit.Paragraph { return kit.NewParagraph(text, kit.Secondary) }

func (p *Settings) agentID() task.AgentID { return task.AgentID(p.agent.Value()) }

// Load reads the settings anew.
func (p *Settings) Load() {
	session.Call(p.session, &p.loading, func(ctx context.Context, c *api.Client) (api.Queue, error) { return c.Queue(ctx) }, func(q api.Queue, err error) {
		if err == nil && p.saving == 0 {
			p.queue = q
			p.show()
		}
	})
}

func (p *Settings) save(problem *kit.Paragraph, change func(*task.QueueSettings)) {
	if p.queue.Order == nil {
		problem.Say("Drover has not read these settings yet; try again in a moment.")
		p.show()
		return
	}
	change(&p.queue.Settings)
	settings := p.queue.Settings
	p.saving++
	session.Call(p.session, nil, func(ctx context.Context, c *api.Client) (api.Queue, error) { return c.SetQueueSettings(ctx, settings) }, func(_ api.Queue, err error) {
		p.saving--
		problem.Report(err)
		p.Load()
	})
}

func (p *Settings) show() {
	s := p.session
	q := p.queue.Settings
	var agents, projects []kit.Option
	for _, a := range s.Agents() {
		agents = append(agents, kit.Option{Value: string(a.ID), Label: s.AgentName(a.ID)})
	}
	for _, project := range s.Projects() {
		projects = append(projects, kit.Option{Value: string(project.ID), Label: project.Name})
	}
	for picker, options := range map[*kit.Picker][]kit.Option{p.agent: agents, p.project: projects} {
		picker.SetOptions(options)
		if picker.Value() == "" && len(options) > 0 {
			picker.SetValue(options[0].Value)
		}
	}
	fallbacks := []kit.Option{{Label: p.fallback.Placeholder}}
	for _, a := range s.Agents() {
		if a.ID != p.agentID() && !a.Scripted {
			fallbacks = append(fallbacks, kit.Option{Value: string(a.ID) + "/", Label: s.AgentName(a.ID), Detail: s.AgentCaution(a.ID), Hint: a.Status.Label(), Mark: kit.AgentMark(a.Status)})
		}
		for _, account := range a.Accounts {
			fallbacks = append(fallbacks, kit.Option{Value: string(a.ID) + "/" + account.Name, Label: s.AgentName(a.ID) + ": " + account.Name, Hint: "API key"})
		}
	}
	p.takesOver.SetText("Takes over when " + s.AgentName(p.agentID()) + " reaches a usage limit. On autopilot, also after a failed sign-in or a long outage.")
	p.fallback.SetOptions(fallbacks)
	p.fallback.SetValue("")
	if to, chosen := q.Fallbacks[p.agentID()]; chosen {
		p.fallback.SetValue(string(to.Agent) + "/" + to.Account)
	}
	for picker, number := range map[*amount]int{
		p.perAgent: q.PerAgent, p.perProject: q.PerProject, p.review: q.ReviewLimit, p.memory: q.MinFreeMemoryMB,
		p.agentLimit: q.AgentLimits[p.agentID()], p.projectLimit: q.ProjectLimits[task.ProjectID(p.project.Value())],
	} {
		picker.set(float64(number))
	}
	p.taskBudget.Set(q.TaskBudget)
	p.dayBudget.Set(q.DayBudget)
	p.today.SetText("Then tasks wait for tomorrow.")
	if q.DayBudget != (task.Budget{}) {
		p.today.SetText("Today: " + p.queue.Today.String() + ".")
	}
	p.awake.Checked = q.KeepAwake
	p.awake.Refresh()
	p.sleep.Say(p.queue.SleepProblem)
	p.refresh()
}
