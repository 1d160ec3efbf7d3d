package pi

import (
	"encoding/json"
	"errors"

	"drover/agents"
	"drover/convoy/task"
)

// Models lists the models that Pi has a credential for.
func (Adapter) Models(cli agents.CLI) (task.Catalog, error) {
	var catalog task.Catalog
	var listed *response
	reply, err := cli.Ask(agents.Query{
		Args: []string{"--mode", "rpc", "--no-session"}, Env: []string{noVersionCheck},
		Input: []byte(`{"type":"get_state"}` + "\n"),
		Next: func(line []byte) ([]byte, bool) {
			var event response
			if json.Unmarshal(line, &event) != nil {
				return nil, false
			}
			switch event.Command {
			case "get_state":
				catalog.Current = event.Data.Model.fullID()
				if catalog.Current != "" {
					catalog.CurrentEffort = event.Data.ThinkingLevel
				}
				return []byte(`{"type":"get_available_models"}` + "\n"), false
			case "get_available_models":
				listed = &event
			}
			return nil, listed != nil
		},
	})
	switch {
	case err != nil:
		return task.Catalog{}, err
	case listed == nil:
		return task.Catalog{}, agents.Complaint(reply)
	case !listed.Success:
		return task.Catalog{}, errors.New("it said: " + task.OneLine(listed.Error, 200))
	}
	for _, m := range listed.Data.Models {
		offered := task.Model{ID: m.fullID(), Label: m.Name}
		if !m.Reasoning {
			offered.Efforts = []string{"off"}
		}
		catalog.Models = append(catalog.Models, offered)
	}
	return catalog, nil
}
