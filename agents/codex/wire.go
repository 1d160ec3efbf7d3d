package codex

import (
	"encoding/json"

	"drover/convoy/task"
)

// message is any line of stdout. Those of `codex exec` have only a Type.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Result json.RawMessage `json:"result"`
	Error  *problem        `json:"error"`
	Type   string          `json:"type"`
}

// answers reports whether m is the response to one of Drover's requests.
func (m message) answers(method string) bool {
	return m.Method == "" && string(m.ID) == `"`+method+`"`
}

// The requests that Drover makes.
const (
	methodInitialize = "initialize"
	methodLogin      = "account/login/start"
	methodAccount    = "account/read"
	methodStart      = "thread/start"
	methodResume     = "thread/resume"
	methodTurn       = "turn/start"
	methodSteer      = "turn/steer"
	methodModels     = "model/list"
	methodConfig     = "config/read"
	methodLimits     = "account/rateLimits/read"
)

type request[P any] struct {
	ID     string `json:"id,omitempty"`
	Method string `json:"method"`
	Params P      `json:"params,omitempty"`
}

// call names a request after its method, since no two of a kind are ever open.
func call[P any](method string, params P) request[P] {
	return request[P]{ID: method, Method: method, Params: params}
}

var (
	hello       = call(methodInitialize, json.RawMessage(`{"clientInfo":{"name":"drover","title":"Drover","version":"1"}}`))
	initialized = request[json.RawMessage]{Method: "initialized"}
)

type loginParams struct {
	Type string `json:"type"`
	Key  string `json:"apiKey"`
}

type threadParams struct {
	Thread       string `json:"threadId,omitempty"`
	Folder       string `json:"cwd,omitempty"`
	Model        string `json:"model,omitempty"`
	Sandbox      string `json:"sandbox,omitempty"`
	ExcludeTurns bool   `json:"excludeTurns,omitempty"`
	Approvals    string `json:"approvalPolicy,omitempty"`
	Ephemeral    bool   `json:"ephemeral,omitempty"`
	// Settings override the user's for this thread, by their dotted names.
	Settings map[string]setting `json:"config,omitempty"`
}

type setting = json.RawMessage

type threadResult struct {
	Thread *struct {
		ID string `json:"id"`
		// Path is that of its rollout.
		Path string `json:"path"`
	} `json:"thread"`
	Sandbox   json.RawMessage `json:"sandbox"`
	Approvals json.RawMessage `json:"approvalPolicy"`
	Reviewer  string          `json:"approvalsReviewer"`
}

type turnParams struct {
	Thread string      `json:"threadId"`
	Input  []textInput `json:"input"`
	Effort string      `json:"effort,omitempty"`
	// These hold for later turns too.
	Sandbox   json.RawMessage `json:"sandboxPolicy,omitempty"`
	Approvals json.RawMessage `json:"approvalPolicy,omitempty"`
	Reviewer  string          `json:"approvalsReviewer,omitempty"`
}

type textInput struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// reply answers one of the server's requests.
type reply struct {
	ID     json.RawMessage `json:"id"`
	Result json.RawMessage `json:"result,omitempty"`
	Error  json.RawMessage `json:"error,omitempty"`
}

type turnEvent struct {
	Thread string `json:"threadId"`
	Turn   struct {
		ID     string   `json:"id"`
		Status string   `json:"status"`
		Error  *problem `json:"error"`
	} `json:"turn"`
}

type errorEvent struct {
	Thread    string  `json:"threadId"`
	Error     problem `json:"error"`
	WillRetry bool    `json:"willRetry"`
}

type usageEvent struct {
	Thread string `json:"threadId"`
	Turn   string `json:"turnId"`
	Tokens struct {
		// Total covers the thread, and Last one request to the model.
		Total tokens `json:"total"`
		Last  tokens `json:"last"`
	} `json:"tokenUsage"`
}

// tokens counts as Drover does: input includes cached, and output reasoning.
type tokens struct {
	Input  *int64 `json:"inputTokens"`
	Output *int64 `json:"outputTokens"`
	Cached *int64 `json:"cachedInputTokens"`
}

func (t tokens) usage() task.Usage {
	return task.Usage{Input: t.Input, Output: t.Output, Cached: t.Cached}
}
