// Package runner runs agents in a process apart from the engine, so that they
// outlive it. [Serve] is that process, and [Pool] is the engine's side.
//
// An engine starts one runner, which holds all its turns. The runner supervises
// each CLI and writes its journal. The engine learns of a turn only by reading
// that journal, so it follows a new turn, one that it adopts from an earlier
// engine, and one that has ended in the same way.
package runner

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"

	"drover/agents"
	"drover/agents/acp"
	"drover/agents/proc"
	"drover/agents/registry"
	"drover/agents/sandbox"
	"drover/convoy/account"
	"drover/convoy/bridge"
	"drover/convoy/shell"
	"drover/convoy/task"
)

// Command is the hidden subcommand of drover that calls [Serve]. Its one argument is the runner's folder.
const Command = "runner"

// protocol numbers what this file describes. After an upgrade an engine talks to
// the runner of the release before, so add optional fields and leave this alone.
// A runner with another number is not adopted, and its turns are interrupted.
const protocol = 1

// folder holds the files of one runner.
type folder string

// lock is held for as long as the runner lives.
func (f folder) lock() string { return filepath.Join(string(f), "lock") }

func (f folder) endpoint() string { return filepath.Join(string(f), "endpoint.json") }

// leases lists the temporary folders of the runner's turns.
func (f folder) leases() shell.Ledger { return shell.Ledger(filepath.Join(string(f), "leases")) }

// endpoint is how to reach a runner on the loopback interface.
type endpoint struct {
	Protocol int    `json:"protocol"`
	PID      int    `json:"pid"`
	Port     int    `json:"port"`
	Token    string `json:"token"`
	// BridgePort is where its agents find the bridge.
	BridgePort int `json:"bridge_port"`
}

// The routes of a runner. A query names the turn by its journal's path.
const (
	// routeList returns the journals of the running turns, once no more can start.
	routeList = "/list"
	// routeStart takes a [startRequest]. It and routeFollow send a [notice] whenever there is news.
	routeStart  = "/start"
	routeFollow = "/follow"
	// routeControl takes a [control], and returns a [receipt].
	routeControl = "/control"
	// routeEnv returns the CLI's environment, as [startRequest] has it.
	routeEnv = "/env"
)

// Spec describes a turn to run.
type Spec struct {
	// Journal is the file to write. It also names the turn.
	Journal string
	// Job gives the adapter, the turn, the executable, the sandbox and the secrets.
	Job agents.Job
	// Traces are removed as soon as the CLI has ended.
	Traces account.Traces
}

// startRequest is a [Spec] on the wire. It holds keys, and is never stored.
// Bytes stand where a string could be other than UTF-8, which JSON would alter.
type startRequest struct {
	Turn        agents.Turn     `json:"turn"`
	Prompt      []byte          `json:"prompt"`
	Env         [][]byte        `json:"env"`
	Custom      *acp.Custom     `json:"custom,omitempty"`
	Executable  string          `json:"executable"`
	Sandbox     *sandbox.Policy `json:"sandbox,omitempty"`
	Secrets     agents.Secrets  `json:"secrets"`
	BridgeToken string          `json:"bridge_token,omitempty"`
	Tools       []bridge.Tool   `json:"tools,omitempty"`
	Traces      account.Traces  `json:"traces"`
}

func (s Spec) request(pass *bridge.Pass) startRequest {
	job := s.Job
	r := startRequest{Turn: job.Turn, Prompt: []byte(job.Turn.Prompt), Executable: job.Executable, Sandbox: job.Sandbox, Secrets: job.Secrets, Traces: s.Traces}
	for _, pair := range job.Turn.Env {
		r.Env = append(r.Env, []byte(pair))
	}
	if custom, ok := job.Adapter.(acp.Custom); ok {
		r.Custom = &custom
	}
	if pass != nil {
		r.BridgeToken = job.Turn.Bridge.Token
		r.Tools = pass.Tools()
	}
	return r
}

func (r startRequest) job() (job agents.Job, err error) {
	job = agents.Job{Turn: r.Turn, Executable: r.Executable, Sandbox: r.Sandbox, Secrets: r.Secrets}
	job.Turn.Prompt = string(r.Prompt)
	job.Turn.Env = envOf(r.Env)
	if job.Turn.Bridge != nil {
		job.Turn.Bridge.Token = r.BridgeToken
	}
	if r.Custom != nil {
		job.Adapter = *r.Custom
		return job, nil
	}
	job.Adapter, err = registry.All().Find(r.Turn.Agent)
	return job, err
}

func envOf(pairs [][]byte) (env proc.Env) {
	for _, pair := range pairs {
		env = append(env, string(pair))
	}
	return env
}

// notice is sent to the engine that follows a turn. An empty one says that the journal has grown.
type notice struct {
	// Began is in the first notice, unless the CLI never started.
	Began *beginning `json:"began,omitempty"`
	// Ended is in the last.
	Ended *Ending `json:"ended,omitempty"`
}

type beginning struct {
	Tree   proc.Tree `json:"tree"`
	Steers bool      `json:"steers"`
}

// Ending is what a runner knows of a turn besides its journal.
type Ending struct {
	// NotStarted says why the CLI could not be started.
	NotStarted string `json:"not_started,omitempty"`
	// NotRecorded says why the journal is incomplete.
	NotRecorded string `json:"not_recorded,omitempty"`
	// Unmounted is set if the turn had a bridge, and no MCP client used it.
	Unmounted bool `json:"unmounted,omitempty"`
	// SettingsReport is of a confined turn.
	agents.SettingsReport
}

// endingFile keeps an [Ending] for an engine that starts later.
func endingFile(journal string) string { return besideJournal(journal, ".ending") }

func besideJournal(journal, extension string) string {
	return strings.TrimSuffix(journal, filepath.Ext(journal)) + extension
}

func readJSON(path string, into any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// control is one call of the engine's. Exactly one field is set.
type control struct {
	Decide *task.Decision `json:"decide,omitempty"`
	Ask    *task.Event    `json:"ask,omitempty"`
	Steer  *task.Steer    `json:"steer,omitempty"`
	Show   []task.Event   `json:"show,omitempty"`
	Halt   agents.Halt    `json:"halt,omitempty"`
	// Hold says whether the time limit stands still.
	Hold *bool `json:"hold,omitempty"`
	// Engine says where bridge calls go.
	Engine *engineBridge `json:"engine,omitempty"`
}

type engineBridge struct {
	URL   string `json:"url"`
	Token string `json:"token"`
}

type receipt struct {
	Taken bool `json:"taken"`
	// Records is how many the journal had after the call.
	Records int64 `json:"records"`
}
