// Package agentpicker chooses who does a piece of work: the agent, and its
// account, model, effort and mode. Every form that starts work uses it.
package agentpicker

import (
	"cmp"
	"slices"

	"fyne.io/fyne/v2"

	"drover/app/kit"
	"drover/app/session"
	"drover/app/theme"
	"drover/convoy/api"
	"drover/convoy/task"
)

// OwnSignIn names the account that is not a named one.
const OwnSignIn = "CLI sign-in"

// addAccount is the account chip's last line. No account has a name with a space.
const addAccount = "add an account"

// Picker is a line of chips, and the notes that go under them. Its owner places
// both. It starts no check: it shows the one that the engine has.
type Picker struct {
	Agent, Account, Model, Effort, Mode, Live *kit.Picker
	Notes                                     *fyne.Container
	// OnChanged is called after each choice of the user's. Lay the picker out again in it.
	OnChanged func()

	session *session.Session
	// chosen may name what an agent no longer has; Options leaves that out.
	chosen task.Options
	// last holds the last attempt's options, in a picker that continues a task.
	last *task.Options
	// projectMode is the default of the one project that the work is for. It is nil if there may be several.
	projectMode *task.Mode

	offer   offer
	loading session.Latest

	problem                          *kit.Paragraph
	unusable, terms, caution, caveat note
}

// New returns a picker for new work, which remembers each agent's choices.
func New(s *session.Session) *Picker {
	p := &Picker{session: s, OnChanged: func() {}}
	p.Agent = kit.NewPicker("Agent", func(id string) {
		s.Remember(func(state *session.State) { state.Agent = task.AgentID(id) })
		p.Use(task.AgentID(id))
		p.OnChanged()
	})
	p.Account = kit.NewPicker(OwnSignIn, p.pickAccount)
	p.Model = kit.NewPicker("Default model", p.pickModel)
	p.Effort = kit.NewPicker("Default effort", p.pickEffort)
	p.Mode = kit.NewPicker(defaultMode, p.pickMode)

	p.Agent.Icon = theme.IconAgents
	p.Agent.Tip = "Agent"
	p.Agent.Width = 360
	p.Account.Tip = "Account"
	p.Account.Width = 360
	p.Model.Search = "Find a model, or type its id"
	p.Model.Typed = true
	p.Model.Tip = "Model"
	p.Model.Width = 380
	p.Effort.Search = "Find an effort"
	p.Effort.Typed = true
	p.Effort.Tip = "How long the model thinks"
	p.Effort.Width = 260
	p.Mode.Icon = theme.IconShield
	p.Mode.Tip = "What the agent may do without asking"
	p.Mode.Width = 640
	p.Model.OnSearch = p.listOpened
	p.Effort.OnSearch = p.listOpened
	p.makeLive()
	p.makeNotes()
	s.OnAgents(p.show)
	p.show()
	return p
}

// Chips returns the chips in order. Those that do not apply hide themselves.
func (p *Picker) Chips() []fyne.CanvasObject {
	return []fyne.CanvasObject{p.Agent, p.Account, p.Model, p.Effort, p.Mode, p.Live}
}

// Use turns to an agent, with what was last chosen for it. A mode that the user chose stays.
func (p *Picker) Use(id task.AgentID) {
	if id != p.chosen.Agent {
		options := p.session.State().Options[id]
		options.Agent = id
		options.Mode = p.chosen.Mode
		p.SetOptions(options)
	}
	p.show()
}

// SetOptions shows options that were saved earlier.
func (p *Picker) SetOptions(options task.Options) {
	p.chosen = options
	p.problem.Say("")
	p.show()
}

// Options returns what the chips show. It sets no time limit, and no mode unless one was chosen.
func (p *Picker) Options() task.Options {
	o := p.chosen
	agent := p.agent()
	o.TimeoutSeconds = 0
	o.Live = o.Live && agent.Abilities.Sessions
	if !slices.ContainsFunc(agent.Accounts, func(a task.Account) bool { return a.Name == o.Account }) {
		o.Account = ""
	}
	if !slices.Contains(agent.Efforts, o.Effort) {
		o.Effort = ""
	}
	return o
}

// Likeliest returns the remembered agent, or else the one most likely to be wanted for a project.
func Likeliest(s *session.Session, project task.Project) task.AgentID {
	working, _ := s.RealAgent()
	for _, fits := range []func(api.Agent) bool{
		func(a api.Agent) bool { return a.ID == s.State().Agent },
		// One that Drover starts out able to edit gets a first task done with no further step.
		func(a api.Agent) bool { return a.TestedInSandbox && !a.Scripted && !unusable(a) },
		func(a api.Agent) bool { return a.ID == working },
		func(a api.Agent) bool { return a.Scripted == project.Sample },
	} {
		if i := slices.IndexFunc(s.Agents(), fits); i >= 0 {
			return s.Agents()[i].ID
		}
	}
	return ""
}

// Rival returns an agent that works and is in none of these pickers, or "".
func Rival(s *session.Session, pickers []*Picker) task.AgentID {
	for _, agent := range s.Agents() {
		taken := slices.ContainsFunc(pickers, func(p *Picker) bool { return p.chosen.Agent == agent.ID })
		if !taken && agent.Status == task.AgentAvailable && !agent.Scripted {
			return agent.ID
		}
	}
	return ""
}

func (p *Picker) agent() api.Agent { return p.session.Agent(p.chosen.Agent) }

// choose applies a choice of the user's. The mode is not remembered: a wider one is a choice for one task.
func (p *Picker) choose(change func(*task.Options)) {
	options := p.Options()
	change(&options)
	if p.last == nil && options.Agent != "" {
		p.session.Remember(func(state *session.State) {
			kept := options
			kept.Mode = ""
			kept.TimeoutSeconds = state.Options[options.Agent].TimeoutSeconds
			state.Options[options.Agent] = kept
		})
	}
	p.SetOptions(options)
	p.OnChanged()
}

// refuse takes back what was typed, and says why.
func (p *Picker) refuse(reason string) {
	p.problem.Say(reason)
	p.show()
	p.OnChanged()
}

func (p *Picker) pickAccount(name string) {
	if name == addAccount {
		p.show()
		p.session.AddAccount(p.chosen.Agent)
		return
	}
	p.choose(func(o *task.Options) { o.Account = name })
}

func (p *Picker) show() {
	s := p.session
	agent := p.agent()
	o := p.Options()
	var agents []kit.Option
	for _, a := range s.Agents() {
		agents = append(agents, kit.Option{Value: string(a.ID), Label: s.AgentName(a.ID), Detail: s.AgentCaution(a.ID), Hint: a.Status.Label(), Mark: kit.AgentMark(a.Status)})
	}
	accounts := []kit.Option{{Label: OwnSignIn, Detail: "Whatever " + agent.Name + " itself is signed in to"}}
	for _, account := range agent.Accounts {
		accounts = append(accounts, kit.Option{Value: account.Name, Label: account.Name, Detail: "API key in the system keychain"})
	}
	fresh := p.last == nil
	offers := !agent.Scripted && len(agent.Modes) > 0
	fill(p.Agent, fresh, agents, string(o.Agent))
	fill(p.Account, fresh && len(agent.Accounts) > 0, append(accounts, kit.Option{Value: addAccount, Label: "Add an account…"}), o.Account)
	fill(p.Model, offers, p.models(), o.Model)
	fill(p.Effort, offers && len(agent.Efforts) > 0, p.efforts(), o.Effort)
	p.showMode(offers)
	p.Model.SetText(task.OneLine(cmp.Or(o.Model, p.Model.Placeholder), 30))
	if !fresh {
		// The composer's footer is short of room.
		p.Model.SetText(task.OneLine(cmp.Or(o.Model, "Model"), 24))
		p.Effort.SetText(cmp.Or(o.Effort, "Effort"))
	}
	p.showLive(o)
	p.showNotes()
}

func fill(chip *kit.Picker, shown bool, options []kit.Option, value string) {
	chip.Hidden = !shown
	chip.SetOptions(options)
	chip.SetValue(value)
}
