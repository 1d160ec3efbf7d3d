package pi

import (
	"encoding/json"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// command is a line for Pi.
type command struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	Message string `json:"message,omitempty"`
	// One of these answers a dialog.
	Confirmed bool   `json:"confirmed,omitempty"`
	Value     string `json:"value,omitempty"`
	Cancelled bool   `json:"cancelled,omitempty"`
}

type header struct {
	Type string `json:"type"`
}

type sessionEvent struct {
	ID string `json:"id"`
}

type response struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	Success bool   `json:"success"`
	Error   string `json:"error"`
	Data    struct {
		state
		Disposition string  `json:"disposition"`
		Models      []model `json:"models"`
	} `json:"data"`
}

type state struct {
	SessionID     string `json:"sessionId"`
	Model         model  `json:"model"`
	ThinkingLevel string `json:"thinkingLevel"`
	IsStreaming   bool   `json:"isStreaming"`
	IsCompacting  bool   `json:"isCompacting"`
}

type model struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	Provider  string `json:"provider"`
	Reasoning bool   `json:"reasoning"`
}

// fullID is empty for the placeholder that Pi holds when it is signed out.
func (m model) fullID() string {
	if m.ID == "" || m.Provider == "unknown" {
		return ""
	}
	return m.Provider + "/" + m.ID
}

// message is any message. Only an assistant's content has a fixed shape.
type message struct {
	Role         string          `json:"role"`
	Content      json.RawMessage `json:"content"`
	Usage        usage           `json:"usage"`
	StopReason   string          `json:"stopReason"`
	ErrorMessage string          `json:"errorMessage"`
	// RawStopReason is the provider's own word, which older releases do not pass on.
	RawStopReason string `json:"rawStopReason"`
}

type messageEvent struct {
	Message message `json:"message"`
}

type updateEvent struct {
	Update struct {
		Type  string `json:"type"`
		Index int    `json:"contentIndex"`
		Delta string `json:"delta"`
	} `json:"assistantMessageEvent"`
}

type endEvent struct {
	Messages []message `json:"messages"`
}

type blocks []struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

func (b blocks) text() string {
	var texts []string
	for _, block := range b {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n\n")
}

type usage struct {
	Input      int64 `json:"input"`
	Output     int64 `json:"output"`
	CacheRead  int64 `json:"cacheRead"`
	CacheWrite int64 `json:"cacheWrite"`
	Cost       struct {
		Total float64 `json:"total"`
	} `json:"cost"`
}

// known leaves out the zeros that Pi gives for tokens it was not told of, and
// for the cost of a model that it has no price for.
func (u usage) known() task.Usage {
	var known task.Usage
	if input := u.Input + u.CacheRead + u.CacheWrite; input > 0 || u.Output > 0 {
		known = task.Usage{Input: &input, Output: &u.Output, Cached: &u.CacheRead}
	}
	if u.Cost.Total > 0 {
		known.CostUSD = &u.Cost.Total
	}
	return known
}

type toolEvent struct {
	ID      string          `json:"toolCallId"`
	Name    string          `json:"toolName"`
	Args    json.RawMessage `json:"args"`
	IsError bool            `json:"isError"`
	Result  struct {
		Content blocks `json:"content"`
	} `json:"result"`
}

type retryEvent struct {
	Attempt      int    `json:"attempt"`
	MaxAttempts  int    `json:"maxAttempts"`
	ErrorMessage string `json:"errorMessage"`
}

type compactionEvent struct {
	Reason       string `json:"reason"`
	WillRetry    bool   `json:"willRetry"`
	ErrorMessage string `json:"errorMessage"`
	Result       struct {
		Usage usage `json:"usage"`
	} `json:"result"`
}

type uiRequest struct {
	ID         string   `json:"id"`
	Method     string   `json:"method"`
	Title      string   `json:"title"`
	Message    string   `json:"message"`
	Options    []string `json:"options"`
	StatusKey  string   `json:"statusKey"`
	StatusText string   `json:"statusText"`
}

type extensionError struct {
	Path  string `json:"extensionPath"`
	Error string `json:"error"`
}

// report is what extension.js has to say.
type report struct {
	// Blocked is the id of a tool call.
	Blocked string `json:"blocked"`
	// RetryAt is in Unix milliseconds.
	RetryAt         int64                  `json:"retryAt"`
	AccountProvider string                 `json:"accountProvider"`
	SignIn          *agents.ProviderSignIn `json:"signIn"`
	// Unbridged is why the bridge's tools are missing.
	Unbridged string `json:"unbridged"`
}
