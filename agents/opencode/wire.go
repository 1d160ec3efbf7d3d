package opencode

import (
	"encoding/json"

	"drover/agents"
	"drover/convoy/task"
)

type header struct {
	Type string `json:"type"`
}

// event is a line of a known type. Those that start with drover_ come from plugin.js.
type event struct {
	SessionID string                `json:"sessionID"`
	Part      part                  `json:"part"`
	Error     apiError              `json:"error"`
	Retry     retry                 `json:"retry"`
	Directory string                `json:"directory"`
	Request   request               `json:"request"`
	Steer     string                `json:"steer"`
	Cause     string                `json:"cause"`
	Servers   []string              `json:"servers"`
	SignIn    agents.ProviderSignIn `json:"signIn"`
}

// request is one for permission.
type request struct {
	ID         string          `json:"id"`
	Permission string          `json:"permission"`
	Patterns   []string        `json:"patterns"`
	Command    string          `json:"command"`
	FilePath   string          `json:"filepath"`
	Input      json.RawMessage `json:"input"`
	Tool       callID          `json:"tool"`
}

// callID names a tool call. The model's own id may come again in another message.
type callID struct {
	Message string `json:"messageID"`
	Call    string `json:"callID"`
}

type part struct {
	ID        string `json:"id"`
	MessageID string `json:"messageID"`
	SessionID string `json:"sessionID"`
	Type      string `json:"type"`
	Text      string `json:"text"`

	Tool   string `json:"tool"`
	CallID string `json:"callID"`
	State  struct {
		Status   string          `json:"status"`
		Input    json.RawMessage `json:"input"`
		Output   string          `json:"output"`
		Error    string          `json:"error"`
		Metadata json.RawMessage `json:"metadata"`
	} `json:"state"`

	Reason string  `json:"reason"`
	Cost   float64 `json:"cost"`
	Tokens struct {
		Input     int64 `json:"input"`
		Output    int64 `json:"output"`
		Reasoning int64 `json:"reasoning"`
		Cache     struct {
			Read  int64 `json:"read"`
			Write int64 `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
}

// usage is one model call's. OpenCode counts cache and reasoning apart, and
// gives zero for tokens it was not told of and for a model with no price.
func (p part) usage() task.Usage {
	var usage task.Usage
	t := p.Tokens
	if input, output := t.Input+t.Cache.Read+t.Cache.Write, t.Output+t.Reasoning; input > 0 || output > 0 {
		usage = task.Usage{Input: &input, Output: &output, Cached: &t.Cache.Read}
	}
	if p.Cost > 0 {
		usage.CostUSD = &p.Cost
	}
	return usage
}

type apiError struct {
	Name string `json:"name"`
	Data struct {
		Message    string `json:"message"`
		StatusCode int    `json:"statusCode"`
		Retryable  bool   `json:"isRetryable"`
	} `json:"data"`
}

type retry struct {
	Attempt int    `json:"attempt"`
	Message string `json:"message"`
	// Next is in Unix milliseconds.
	Next   float64 `json:"next"`
	WaitMS float64 `json:"waitMs"`
}
