// Package session is the process of a live Antigravity turn. It types messages
// into the CLI's screen, and prints what the CLI's database then holds, so that
// the turn is supervised, journalled and judged like any other.
package session

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/shirou/gopsutil/v4/process"

	"drover/agents/agy"
	"drover/agents/agy/pane"
	"drover/convoy/task"
)

const (
	pace = 200 * time.Millisecond
	// No row marks the end of a turn, so it must stand still for settleTime.
	settleTime = 2 * time.Second
	longQuiet  = 30 * time.Second
	// pasteTime is how long a paste may take to show, and intakeTime the prompt's row.
	pasteTime  = 2 * time.Second
	intakeTime = time.Minute
	// unreadableTime is how long the database may fail to be read.
	unreadableTime = 15 * time.Second
)

// hold is a screen that waits for a person: when to say so, and when to stop waiting if nobody is attached.
type hold struct {
	trouble      agy.Trouble
	tell, giveUp time.Duration
}

var holds = map[pane.State]hold{
	pane.Approval: {agy.NeedsApproval, pace, 5 * time.Minute},
	pane.Trust:    {agy.NeedsTrust, time.Second, 5 * time.Minute},
	// These two also pass by while the CLI starts.
	pane.SignedOut: {agy.NeedsSignIn, 10 * time.Second, 2 * time.Minute},
	pane.Unknown:   {agy.UnknownScreen, 20 * time.Second, 2 * time.Minute},
}

type driver struct {
	setup  pane.Setup
	flags  []string
	reader reader
	report func(agy.Report)

	// queue holds the messages that Enter has not been pressed on, the prompt first.
	queue  []task.Steer
	prompt task.Steer
	// pasted is when the first of them was pasted, and after the last index then.
	pasted, entered time.Time
	after           int
	// oldError was on screen before the prompt.
	oldError string

	pid                 int
	relaunched, trusted bool
	// The screen has been in state since then, with no row changing. told counts the reports of that.
	state          pane.State
	since, watched time.Time
	told           int
	readable       time.Time
}

// Run drives one turn, until stdin is closed. It launches the CLI with flags unless the pane has it already.
func Run(ctx context.Context, setup pane.Setup, flags []string, stdin io.Reader, stdout io.Writer) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lines := json.NewEncoder(stdout)
	d := &driver{setup: setup, flags: flags, since: time.Now(), readable: time.Now(), report: func(r agy.Report) { _ = lines.Encode(r) }}
	d.reader = reader{folder: setup.Conversations, report: d.report}
	defer d.reader.close()
	err := d.drive(ctx, messagesOf(ctx, stdin))
	if end, gaveUp := errors.AsType[*ending](err); gaveUp {
		end.Report.Event = agy.GaveUp
		d.report(end.Report)
	}
	return err
}

// ending is a turn that cannot go on.
type ending struct{ Report agy.Report }

func (e *ending) Error() string { return "the live turn was given up: " + string(e.Report.Trouble) }

func messagesOf(ctx context.Context, stdin io.Reader) <-chan task.Steer {
	messages := make(chan task.Steer)
	go func() {
		defer close(messages)
		for lines := json.NewDecoder(stdin); ; {
			var message task.Steer
			if lines.Decode(&message) != nil {
				return
			}
			message.Text = typeable(message.Text)
			select {
			case messages <- message:
			case <-ctx.Done():
				return
			}
		}
	}()
	return messages
}

// typeable keeps text from ending the paste, pressing keys or passing for one of the CLI's commands.
func typeable(text string) string {
	text = strings.TrimSpace(strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return '\ufffd'
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n")))
	if strings.IndexAny(text, "/!?") == 0 || strings.EqualFold(text, "exit") || strings.EqualFold(text, "quit") {
		return "The user says: " + text
	}
	return text
}

func (d *driver) drive(ctx context.Context, messages <-chan task.Steer) error {
	if err := d.reader.begin(ctx, d.setup.Conversation); errors.Is(err, errNoConversation) {
		return &ending{agy.Report{Trouble: agy.NoConversation}}
	} else if err != nil {
		return &ending{agy.Report{Trouble: agy.UnknownSchema, Detail: err.Error()}}
	}
	if !d.setup.Look(ctx).Alive {
		if err := d.launch(ctx); err != nil {
			return err
		}
	}
	ticker := time.NewTicker(pace)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case message, open := <-messages:
			if !open {
				return nil
			}
			d.queue = append(d.queue, message)
		case <-ticker.C:
			if err := d.step(ctx); err != nil {
				return err
			}
		}
	}
}

func (d *driver) launch(ctx context.Context) error {
	d.enter(pane.Unknown)
	if err := d.setup.Launch(ctx, os.Getenv("PATH"), append([]string{d.setup.Executable}, d.flags...)); err != nil {
		return &ending{agy.Report{Trouble: agy.PaneLost, Detail: err.Error()}}
	}
	return nil
}

func (d *driver) enter(state pane.State) {
	d.state = state
	d.since = time.Now()
	d.told = 0
}

func (d *driver) step(ctx context.Context) error {
	screen := d.setup.Look(ctx)
	// Asked before the database is read, so that a CLI that is gone has written its last row.
	lingers := !screen.Alive && running(ctx, d.pid)
	changed, err := d.reader.look(ctx)
	if _, unknown := errors.AsType[schemaError](err); unknown || err != nil && time.Since(d.readable) > unreadableTime {
		return &ending{agy.Report{Trouble: agy.UnknownSchema, Detail: task.OneLine(err.Error(), 200)}}
	} else if err != nil {
		d.enter(d.state)
		return ctx.Err()
	}
	d.readable = time.Now()
	if !screen.Alive {
		return d.lost(ctx, screen, lingers && d.pid != 0)
	}
	d.pid = screen.PID
	if screen.Attached {
		d.watched = time.Now()
	}
	steady := screen.State() == d.state
	if changed || !steady {
		d.enter(screen.State())
	}
	switch {
	case !d.pasted.IsZero():
		return d.submit(ctx, screen)
	case len(d.queue) > 0 && steady && d.mayType():
		return d.paste(ctx, screen)
	case d.reader.prompt != nil && !d.reader.taken && time.Since(d.entered) > intakeTime:
		return &ending{agy.Report{Trouble: agy.NoIntake, Detail: screen.Text}}
	case d.state == pane.Ready:
		d.noteQuiet(screen)
	case d.state == pane.Trust && !d.trusted && d.setup.Trusted != "" && screen.Names(d.setup.Trusted) && d.reader.prompt == nil:
		d.trusted = true
		return d.setup.Enter(ctx)
	default:
		return d.noteHold(screen)
	}
	return nil
}

// running is false for a zombie too: tmux at times misses its pane's exit, and reaps it much later.
func running(ctx context.Context, pid int) bool {
	exists, _ := process.PidExistsWithContext(ctx, int32(pid))
	status, _ := (&process.Process{Pid: int32(pid)}).StatusWithContext(ctx)
	return exists && !slices.Contains(status, process.Zombie)
}

// mayType lets the prompt into an idle screen only, and a steer into the prompt's turn only.
func (d *driver) mayType() bool {
	if d.reader.prompt == nil {
		return d.state == pane.Ready
	}
	return d.reader.taken && (d.state == pane.Ready || d.state == pane.Busy)
}

// paste and submit drop their errors: the next look finds a pane that has gone.
func (d *driver) paste(ctx context.Context, screen pane.Screen) error {
	if d.reader.prompt == nil {
		d.oldError = screen.Error()
	}
	d.after = d.reader.lastIndex()
	d.pasted = time.Now()
	_ = d.setup.Paste(ctx, d.queue[0].Text)
	return nil
}

func (d *driver) submit(ctx context.Context, screen pane.Screen) error {
	message := d.queue[0]
	if screen.Dialog(message.Text) != pane.Unknown {
		return d.noteHold(screen)
	}
	if !screen.Shows(message.Text) && time.Since(d.pasted) < pasteTime {
		return nil
	}
	sent := &agy.Sent{ID: message.ID, Digest: agy.Digest(message.Text), After: d.after}
	if d.reader.prompt == nil {
		d.reader.prompt = sent
		d.prompt = message
		d.entered = time.Now()
	}
	d.queue = d.queue[1:]
	d.pasted = time.Time{}
	d.report(agy.Report{Event: agy.Typed, Message: sent})
	d.enter(d.state)
	_ = d.setup.Enter(ctx)
	return nil
}

// lost relaunches a CLI that went without taking the prompt in. Once the
// process is gone and its record lacks the prompt, typing it again is safe.
func (d *driver) lost(ctx context.Context, screen pane.Screen, lingers bool) error {
	if d.state != gone {
		d.enter(gone)
	}
	switch {
	case lingers && time.Since(d.since) < unreadableTime:
		return nil
	case lingers, d.reader.taken, d.relaunched:
		return &ending{agy.Report{Trouble: agy.PaneLost, Error: d.newError(screen), Detail: screen.Text}}
	case d.reader.prompt != nil:
		d.queue = append([]task.Steer{d.prompt}, d.queue...)
	}
	d.relaunched = true
	d.reader.prompt = nil
	d.pasted = time.Time{}
	d.pid = 0
	return d.launch(ctx)
}

// gone is the state of a pane that has no screen.
const gone pane.State = -1

func (d *driver) newError(screen pane.Screen) string {
	if screen.Error() == d.oldError {
		return ""
	}
	return screen.Error()
}

func (d *driver) noteQuiet(screen pane.Screen) {
	if waits := []time.Duration{settleTime, longQuiet}; d.reader.prompt != nil && d.told < len(waits) && time.Since(d.since) >= waits[d.told] {
		d.told++
		d.report(agy.Report{Event: agy.Quiet, Long: d.told == len(waits), Error: d.newError(screen)})
	}
}

func (d *driver) noteHold(screen pane.Screen) error {
	h, held := holds[d.state]
	if held && d.told == 0 && time.Since(d.since) >= h.tell {
		d.told++
		d.report(agy.Report{Event: agy.Held, Trouble: h.trouble})
	}
	// In the middle of a turn, a screen that is not known may be that of work.
	working := d.state == pane.Unknown && d.reader.taken
	if held && !working && min(time.Since(d.since), time.Since(d.watched)) >= h.giveUp {
		return &ending{agy.Report{Trouble: h.trouble, Detail: screen.Text}}
	}
	return nil
}
