package codex

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Models asks the server, which answers without a sign-in.
func (Adapter) Models(cli agents.CLI) (task.Catalog, error) {
	var offered struct {
		Data []struct {
			Model, DisplayName        string
			IsDefault                 bool
			SupportedReasoningEfforts []struct{ ReasoningEffort string }
		}
	}
	var settings struct {
		Config struct {
			Model  string
			Effort string `json:"model_reasoning_effort"`
		}
	}
	answers, err := ask(cli, call(methodModels, json.RawMessage(`{"limit":1000}`)), call(methodConfig, json.RawMessage(`{}`)))
	if err != nil {
		return task.Catalog{}, err
	}
	err = cmp.Or(answers[0].read(&offered), answers[1].read(&settings))
	if err != nil {
		return task.Catalog{}, err
	}
	catalog := task.Catalog{Current: settings.Config.Model, CurrentEffort: settings.Config.Effort}
	for _, entry := range offered.Data {
		model := task.Model{ID: entry.Model, Label: entry.DisplayName}
		for _, effort := range entry.SupportedReasoningEfforts {
			model.Efforts = append(model.Efforts, effort.ReasoningEffort)
		}
		if entry.IsDefault && catalog.Current == "" {
			catalog.Current = entry.Model
		}
		catalog.Models = append(catalog.Models, model)
	}
	return catalog, nil
}

// Quota returns the limits of a ChatGPT plan. A sign-in by API key has none.
func (Adapter) Quota(cli agents.CLI) ([]task.Limit, error) {
	answers, err := ask(cli, call(methodLimits, json.RawMessage(nil)))
	if err != nil {
		return nil, err
	}
	if refusal := answers[0].Error; refusal != nil && strings.HasPrefix(refusal.Message, "chatgpt authentication required") {
		return nil, nil
	}
	var report limitsReport
	if err := answers[0].read(&report); err != nil {
		return nil, err
	}
	return report.limits(), nil
}

// ask puts requests to one server, one at a time, and returns their responses.
func ask(cli agents.CLI, requests ...request[json.RawMessage]) ([]message, error) {
	var answers []message
	reply, err := cli.Ask(agents.Query{Args: []string{"app-server"}, Input: encode(hello), Next: func(line []byte) ([]byte, bool) {
		var m message
		switch {
		case json.Unmarshal(line, &m) != nil:
		case m.answers(methodInitialize):
			return append(encode(initialized), encode(requests[0])...), false
		case m.answers(requests[len(answers)].Method):
			answers = append(answers, m)
			if len(answers) == len(requests) {
				return nil, true
			}
			return encode(requests[len(answers)]), false
		}
		return nil, false
	}})
	if err == nil && len(answers) < len(requests) {
		err = agents.Complaint(reply)
	}
	return answers, err
}

// encode cannot fail on this file's constant requests.
func encode[P any](r request[P]) []byte {
	line, _ := json.Marshal(r)
	return append(line, '\n')
}

func (m message) read(result any) error {
	if m.Error != nil {
		return fmt.Errorf("it said: %s", task.OneLine(m.Error.Message, 200))
	}
	if err := json.Unmarshal(m.Result, result); err != nil {
		return fmt.Errorf("its answer is not valid: %w", err)
	}
	return nil
}
