package roster

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/registry"
	"drover/availability"
	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
	"drover/store"
)

var customID = lazy.Regexp(`^[a-z0-9][a-z0-9_-]{0,31}$`)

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

func (s *Service) checkCustom(c task.CustomAgent) (_ task.CustomAgent, err error) {
	c.ID = task.AgentID(strings.ToLower(strings.TrimSpace(string(c.ID))))
	c.Name = cmp.Or(task.OneLine(c.Name, 60), string(c.ID))
	// An agent's id is also a step of the API's paths, where "check" is taken.
	if _, err := registry.All().Find(c.ID); err == nil || c.ID == "check" {
		return c, task.Refuse(task.CodeInvalid, "The id %s is Drover's own; choose another.", c.ID)
	}
	if !customID().MatchString(string(c.ID)) {
		return c, task.Refuse(task.CodeInvalid, "%q cannot be an agent's id; use up to 32 letters, digits, dashes and underscores.", task.OneLine(string(c.ID), 60))
	}
	if strings.ContainsRune(c.Program+strings.Join(c.Args, ""), 0) {
		return c, task.Refuse(task.CodeInvalid, "No program can be given a NUL character; take it out.")
	}
	c.Program, err = availability.ReadProgram(c.Program, s.Env)
	return c, err
}

// AddAgent saves a custom agent, and checks it in the background.
func (s *Service) AddAgent(ctx context.Context, request api.NewAgent) (api.Agent, error) {
	custom, err := s.checkCustom(request.CustomAgent)
	if err != nil {
		return api.Agent{}, err
	}
	release, err := s.Configuring.Take(ctx)
	if err != nil {
		return api.Agent{}, err
	}
	defer release()
	settings, err := s.changeCustom(custom.ID, func(stored *store.Settings, at int) error {
		switch {
		case at < 0:
			stored.Custom = append(stored.Custom, custom)
		case request.Replace:
			stored.Custom[at] = custom
		default:
			return task.Refuse(task.CodeInvalid, "There is already an agent %s; choose another id, or change that one with --replace.", custom.ID)
		}
		return nil
	})
	if err != nil {
		return api.Agent{}, err
	}
	adapter, err := s.Adapter(custom.ID)
	if err != nil {
		return api.Agent{}, err
	}
	return s.describeAgent(ctx, adapter, settings), nil
}

// RemoveAgent forgets a custom agent that no open task uses.
func (s *Service) RemoveAgent(ctx context.Context, id task.AgentID) error {
	release, err := s.Configuring.Take(ctx)
	if err != nil {
		return err
	}
	defer release()
	adapter, err := s.Adapter(id)
	if err != nil {
		return err
	}
	info := adapter.Info()
	if _, custom := adapter.(acp.Custom); !custom {
		return task.Refuse(task.CodeInvalid, "%s is built in; only an agent that you added can be removed.", info.Name)
	}
	if err := s.Ledger.RefuseIfUsed(info.Name, func(o task.Options) bool { return o.Agent == info.ID }); err != nil {
		return err
	}
	_, err = s.changeCustom(info.ID, func(settings *store.Settings, at int) error {
		settings.Custom = slices.Delete(settings.Custom, at, at+1)
		return nil
	})
	return err
}

// changeCustom tells change where an agent stands in the settings, or -1, and
// drops any executable that was chosen for it. The caller holds s.Configuring.
func (s *Service) changeCustom(id task.AgentID, change func(stored *store.Settings, at int) error) (settings store.Settings, err error) {
	err = s.Store.UpdateSettings(func(stored *store.Settings) error {
		delete(stored.Agents, id)
		err := change(stored, slices.IndexFunc(stored.Custom, func(c task.CustomAgent) bool { return c.ID == id }))
		settings = *stored
		return err
	})
	if err != nil {
		return settings, err
	}
	s.adapters.Store(new(Adapters(settings.Custom)))
	s.Checker.SetPath(id, "")
	s.Checker.SetAgents(s.Infos())
	s.Ledger.Feed.AgentsChanged()
	return settings, nil
}
