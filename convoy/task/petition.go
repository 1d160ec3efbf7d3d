package task

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on the permission requests of one attempt. A request past one is denied unseen.
const (
	MaxTarget    = 128 << 10
	MaxPetitions = 50
)

// ActionAllow grants the petitions that nobody answered, and continues.
const ActionAllow Action = "allow"

// PetitionStatus says whether the agent still waits.
type PetitionStatus string

// The statuses. A petition is not kept once the agent has the user's decision.
const (
	PetitionOpen       PetitionStatus = "open"
	PetitionUnanswered PetitionStatus = "unanswered"
	// PetitionDecided has a decision, which the agent gets once its turn has a slot again.
	PetitionDecided PetitionStatus = "decided"
)

// Petition is a [Request] that was put to the user.
type Petition struct {
	Number  int `json:"number"`
	Attempt int `json:"attempt"`
	Request
	// Key is that of its EventAsk.
	Key    string         `json:"key"`
	Status PetitionStatus `json:"status"`
	Asked  time.Time      `json:"asked"`
	// Deadline is when an open petition is denied.
	Deadline time.Time `json:"deadline,omitzero"`
	// Prefixes are those that Drover suggests for a grant. Together they would cover the command.
	Prefixes []string `json:"suggested_prefixes,omitempty"`
	// TakesPrefix says that a prefix can cover the command, even if none is suggested.
	TakesPrefix bool `json:"takes_prefix,omitempty"`
	// Decision is one that the agent has not been given.
	Decision *Decision `json:"decision,omitempty"`
}

// Open reports whether the user has yet to decide, and still can.
func (p Petition) Open() bool { return p.Status == PetitionOpen }

// Awaited reports whether the agent waits for a decision.
func (p Petition) Awaited() bool { return p.Status != PetitionUnanswered }

// Choice is what the user makes of a petition.
type Choice string

// The choices.
const (
	AllowOnce       Choice = "allow_once"
	AllowForTask    Choice = "allow_for_task"
	AllowForProject Choice = "allow_for_project"
	Deny            Choice = "deny"
)

// Waits say how long a permission request waits before it is denied.
type Waits struct {
	// AttendedSeconds applies once a window or a terminal is there to show the request.
	AttendedSeconds   float64 `json:"attended_seconds"`
	UnattendedSeconds float64 `json:"unattended_seconds"`
}

// DefaultWaits give a person time to come back, and do not stall a script.
func DefaultWaits() Waits { return Waits{AttendedSeconds: 600, UnattendedSeconds: 10} }

const maxWait = 24 * time.Hour

// Check refuses waits that make no sense.
func (w Waits) Check() error {
	for _, seconds := range []float64{w.AttendedSeconds, w.UnattendedSeconds} {
		if !(seconds >= 0 && seconds <= maxWait.Seconds()) {
			return Refuse(CodeInvalid, "A wait must be from 0 to 24 hours.")
		}
	}
	return nil
}

// For returns the wait that applies. Being there never shortens it.
func (w Waits) For(attended bool) time.Duration {
	seconds := w.UnattendedSeconds
	if attended {
		seconds = max(seconds, w.AttendedSeconds)
	}
	return time.Duration(seconds * float64(time.Second))
}

// CurrentPetitions returns those that the user can act on or should know of.
func (t *Task) CurrentPetitions() []Petition {
	if len(t.Petitions) == 0 || t.Petitions[0].Attempt != t.Last().Number || t.State.Closed() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(t.Petitions), func(p Petition) bool { return p.Status == PetitionDecided })
}

// ClosePetition ends the awaited petition under a key. One that was not decided is
// kept for "Allow and continue", unless the same request is there already.
func (t *Task) ClosePetition(key string, decided bool) {
	at := slices.IndexFunc(t.Petitions, func(p Petition) bool { return p.Awaited() && p.Key == key })
	if at < 0 {
		return
	}
	closed := &t.Petitions[at]
	if decided || slices.ContainsFunc(t.Petitions, func(p Petition) bool { return !p.Awaited() && p.Subject() == closed.Subject() }) {
		t.Petitions = slices.Delete(t.Petitions, at, at+1)
		return
	}
	closed.Status = PetitionUnanswered
	closed.Deadline = time.Time{}
}

// Wish completes "The agent asks to …".
func (r Request) Wish() string {
	return cmp.Or(r.action(), "use "+cmp.Or(OneLine(r.Permission, 80), "a tool")) + r.beyondSandbox()
}

func (r Request) beyondSandbox() string {
	switch {
	case r.MayStayInside:
		return " that may leave its sandbox"
	case r.LeavesSandbox:
		return " outside its sandbox"
	}
	return ""
}

// WishNamesPermission reports whether Wish says all that Permission does.
func (r Request) WishNamesPermission() bool {
	return r.action() == "" || r.Host() != "" || r.Shell != "" || r.LeavesSandbox || strings.HasSuffix(r.action(), r.Permission)
}

// action names what is done to the target, or is empty if only the tool's name can say.
func (r Request) action() string {
	if r.Target == "" {
		return ""
	}
	return map[Operation]string{OpRun: "run a command", OpEdit: "edit", OpRead: "read", OpSearch: "search", OpFetch: "fetch", OpConnect: "connect to", OpDelegate: "delegate"}[r.Operation]
}

// Exact returns the target with nothing hidden: every character that would not
// show as itself is spelled out, and a line break is marked where it happens.
func (r Request) Exact() string {
	var shown strings.Builder
	for i, c := range r.Target {
		switch {
		// A proposal of subtasks is prose, in which a line break changes nothing.
		case c == '\n' && r.Operation == OpDelegate:
			shown.WriteRune(c)
		case c == '\n':
			shown.WriteString("⟨LF⟩\n")
		case c == '\r':
			shown.WriteString("⟨CR⟩")
		case c == '\t':
			shown.WriteString("⟨TAB⟩")
		case c == utf8.RuneError && !strings.HasPrefix(r.Target[i:], string(utf8.RuneError)):
			fmt.Fprintf(&shown, "⟨0x%02X⟩", r.Target[i])
		// The bracket itself too, so that no target can pass for another.
		case c == '⟨' || !unicode.IsPrint(c) || unicode.In(c, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point):
			fmt.Fprintf(&shown, "⟨U+%04X⟩", c)
		default:
			shown.WriteRune(c)
		}
	}
	return shown.String()
}

// ExactFolder is Exact for the folder.
func (r Request) ExactFolder() string { return Request{Target: r.Folder}.Exact() }

// Where says in which folder a command would run. It is empty for the agent's own.
func (r Request) Where() string {
	if r.Folder == "" {
		return ""
	}
	return "In the folder " + r.ExactFolder()
}

// Why gives the agent's reason on one line, unless that only repeats the target.
func (r Request) Why() string {
	reason := OneLine(r.Reason, 600)
	if reason == "" || reason == OneLine(r.Target, 600) {
		return ""
	}
	return "Its reason: " + reason
}

// Summary says on one line what is asked. It completes "The agent asks to …", and may be cut short.
func (r Request) Summary(length int) string {
	return strings.TrimSuffix(OneLine(r.Wish()+": "+Clip(r.Target, 4*length), length), ":")
}

// Outcome says in a few words what was decided.
func (d Decision) Outcome() string {
	switch {
	case d.By == ByNobody:
		return "Not answered"
	case d.Redirected():
		return "Told to use Drover's sandbox for it"
	case !d.Allow:
		return "You denied"
	case d.By == ByAgent:
		return "Settled by the agent's own settings"
	case d.By == ByGrant:
		return "Allowed earlier"
	case d.By == ByProject:
		return "The project's own command"
	case d.ForProject:
		return "You allowed for this project"
	case d.ForTask:
		return "You allowed for this task"
	}
	return "You allowed once"
}
