// Package conformance holds every adapter to the same rules, on recorded turns.
package conformance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"drover/agents"
	"drover/convoy/task"
)

// Meta is NAME.meta.json, which stands beside a CLI's stdout in NAME.jsonl.
type Meta struct {
	Version string `json:"version,omitempty"`
	// Origin is set on a case that was written, not recorded.
	Origin string `json:"origin,omitempty"`
	// Kind is "receipt" for the answer to a query, which is no turn.
	Kind    string   `json:"kind,omitempty"`
	Argv    []string `json:"argv,omitempty"`
	Resumed string   `json:"resumed,omitempty"`
	Stderr  string   `json:"stderr,omitempty"`
	// Side holds the lines of the files that the CLI wrote beside its output.
	Side     []string `json:"side,omitempty"`
	ExitCode int      `json:"exit_code"`

	Expect task.State `json:"expect"`
	// Reason and Usage are checked where they are given.
	Reason task.Reason `json:"reason,omitempty"`
	Usage  *task.Usage `json:"usage,omitempty"`
	// Outage marks a turn that the provider failed.
	Outage bool `json:"outage,omitempty"`
}

// Case is one recorded run of a CLI.
type Case struct {
	Name string
	Meta
	Stdout []byte
}

// Load reads the cases in a folder.
func Load(folder string) ([]Case, error) {
	files, err := filepath.Glob(filepath.Join(folder, "*.meta.json"))
	if err != nil {
		return nil, err
	}
	cases := make([]Case, len(files))
	for i, file := range files {
		c, stem := &cases[i], strings.TrimSuffix(file, ".meta.json")
		c.Name = filepath.Base(stem)
		described, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(described, &c.Meta)
		}
		if err == nil {
			c.Stdout, err = os.ReadFile(stem + ".jsonl")
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		if at := slices.IndexFunc(c.Argv, func(arg string) bool { return arg == "--resume" || arg == "--conversation" }); at >= 0 {
			c.Resumed = c.Argv[at+1]
		}
	}
	return cases, nil
}

// Judge returns the verdict on the case.
func (c Case) Judge(adapter agents.Adapter) (task.Verdict, error) {
	return agents.Verify(adapter, agents.Recording{
		Stdout: bytes.NewReader(c.Stdout), Stderr: strings.NewReader(c.Stderr), ExitCode: c.ExitCode, Resumed: c.Resumed,
		Side: strings.NewReader(strings.Join(c.Side, "\n")),
	})
}
