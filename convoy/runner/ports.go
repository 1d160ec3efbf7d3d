package runner

import (
	"bytes"
	"encoding/json"
	"os"

	"github.com/natefinch/atomic"

	"drover/agents/sandbox"
	"drover/convoy/task"
)

// portsFile lists the servers in a turn's sandbox, for whichever engine is running.
func portsFile(journal string) string { return besideJournal(journal, ".ports") }

// PortsOf returns the servers in the sandbox of the running turn that writes a journal.
func PortsOf(journal string) (ports sandbox.Ports) {
	// A turn that has started none has no file.
	data, _ := os.ReadFile(portsFile(journal))
	_ = json.Unmarshal(data, &ports)
	return ports
}

// notePort records that a server has come or gone, and says so in the conversation if it had to move.
func (t *turn) notePort(inside, outside int) {
	note := t.ports.Update(inside, outside)
	data, _ := json.Marshal(t.ports.Now())
	_ = atomic.WriteFile(portsFile(t.path), bytes.NewReader(data))
	if note != "" {
		t.control(control{Show: []task.Event{{Kind: task.EventNotice, Text: note}}})
	}
}
