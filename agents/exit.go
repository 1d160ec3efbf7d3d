package agents

import "fmt"

// Halt is why Drover ended a turn that had not ended by itself.
type Halt string

// The halts. Stop, Interrupt and Away also serve as the cause of a cancelled context.
const (
	HaltStop        Halt = "stop"
	HaltInterrupt   Halt = "interrupt"
	HaltTimeout     Halt = "timeout"
	HaltOutputLimit Halt = "output_limit"
	HaltEventLimit  Halt = "event_limit"
	// HaltJournal means that the output could not be written to disk.
	HaltJournal Halt = "journal"
	// HaltAbort means that the decoder saw no point in going on.
	HaltAbort Halt = "abort"
	// HaltLinger means that the CLI did not exit after its final event.
	HaltLinger Halt = "linger"
	// HaltAway means that the agent went on asking after it was told that the user is away.
	HaltAway Halt = "away"
	// HaltSilent means that the CLI did not answer within [Launch.AnswerWithin].
	HaltSilent Halt = "silent"
)

func (h Halt) Error() string { return "attempt halted: " + string(h) }

// Exit is how a turn's process ended.
type Exit struct {
	// Code is -1 when a signal ended the process or the status is not known.
	Code int  `json:"code"`
	Halt Halt `json:"halt,omitempty"`
	// Cause is the error behind HaltJournal, or the advice for HaltSilent.
	Cause string `json:"cause,omitempty"`
}

func (e Exit) String() string {
	switch {
	case e.Halt == HaltInterrupt:
		return "none: Drover went away first"
	case e.Halt != "":
		return fmt.Sprintf("ended by Drover (%s)", e.Halt)
	case e.Code < 0:
		return "ended by a signal"
	default:
		return fmt.Sprintf("exit status %d", e.Code)
	}
}
