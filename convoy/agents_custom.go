package convoy

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/registry"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/task"
	"drover/store"
)

var customID = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,31}$`)

// Adapters returns the built-in agents with the custom ones, and the practice
// agent last. A built-in agent hides a custom one that had its id first.
func Adapters(custom []task.CustomAgent) registry.List {
	list := registry.All()
	for _, c := range custom {
		if _, err := list.Find(c.ID); err != nil {
			at := slices.IndexFunc(list, func(a agents.Adapter) bool { return a.Info().Scripted })
			list = slices.Insert(list, at, agents.Adapter(acp.Custom{ID: c.ID, Name: c.Name, Program: c.Program, Args: c.Args}))
		}
	}
	return list
}

func (e *Engine) checkCustom(c task.CustomAgent) (_ task.CustomAgent, err error) {
	c.ID = task.AgentID(strings.ToLower(strings.TrimSpace(string(c.ID))))
	c.Name = cmp.Or(task.OneLine(c.Name, 60), string(c.ID))
	// An agent's id is also a step of the API's paths, where "check" is taken.
	if _, err := registry.All().Find(c.ID); err == nil || c.ID == "check" {
		return c, task.Refuse(task.CodeInvalid, "The id %s is Drover's own; choose another.", c.ID)
	}
	if !customID.MatchString(string(c.ID)) {
		return c, task.Refuse(task.CodeInvalid, "%q cannot be an agent's id; use up to 32 letters, digits, dashes and underscores.", task.OneLine(string(c.ID), 60))
	}
	if strings.ContainsRune(c.Program+strings.Join(c.Args, ""), 0) {
		return c, task.Refuse(task.CodeInvalid, "No program can be given a NUL character; take it out.")
	}
	c.Program, err = availability.ReadProgram(c.Program, e.env)
	return c, err
}

// AddAgent saves a custom agent, and checks it in the background.
func (e *Engine) AddAgent(_ context.Context, request api.NewAgent) (api.Agent, error) {
	custom, err := e.checkCustom(request.CustomAgent)
	if err != nil {
		return api.Agent{}, err
	}
	e.configuring.Lock()
	defer e.configuring.Unlock()
	settings, err := e.changeCustom(custom.ID, func(s *store.Settings, at int) error {
		switch {
		case at < 0:
			s.Custom = append(s.Custom, custom)
		case request.Replace:
			s.Custom[at] = custom
		default:
			return task.Refuse(task.CodeInvalid, "There is already an agent %s; choose another id, or change that one with --replace.", custom.ID)
		}
		return nil
	})
	if err != nil {
		return api.Agent{}, err
	}
	adapter, err := e.adapter(custom.ID)
	if err != nil {
		return api.Agent{}, err
	}
	return e.describeAgent(adapter, settings), nil
}

// RemoveAgent forgets a custom agent that no open task uses.
func (e *Engine) RemoveAgent(_ context.Context, id task.AgentID) error {
	e.configuring.Lock()
	defer e.configuring.Unlock()
	adapter, err := e.adapter(id)
	if err != nil {
		return err
	}
	info := adapter.Info()
	if _, custom := adapter.(acp.Custom); !custom {
		return task.Refuse(task.CodeInvalid, "%s is built in; only an agent that you added can be removed.", info.Name)
	}
	if err := e.refuseIfUsed(info.Name, func(o task.Options) bool { return o.Agent == info.ID }); err != nil {
		return err
	}
	_, err = e.changeCustom(info.ID, func(s *store.Settings, at int) error {
		s.Custom = slices.Delete(s.Custom, at, at+1)
		return nil
	})
	return err
}

// changeCustom tells change where an agent stands in the settings, or -1, and
// drops any executable that was chosen for it. The caller holds e.configuring.
func (e *Engine) changeCustom(id task.AgentID, change func(s *store.Settings, at int) error) (settings store.Settings, err error) {
	err = e.store.UpdateSettings(func(s *store.Settings) error {
		delete(s.Agents, id)
		err := change(s, slices.IndexFunc(s.Custom, func(c task.CustomAgent) bool { return c.ID == id }))
		settings = *s
		return err
	})
	if err != nil {
		return settings, err
	}
	e.adapters.Store(new(Adapters(settings.Custom)))
	e.checker.SetPath(id, "")
	e.checker.SetAgents(e.infos())
	e.feed.agentsChanged()
	return settings, nil
}
