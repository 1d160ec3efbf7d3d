package attempt

import (
	"context"
	"sync"
	"time"

	"drover/agents"
	"drover/agents/acp"
	"drover/convoy/internal/ledger"
	"drover/convoy/internal/queue"
	"drover/convoy/internal/taskenv"
	"drover/convoy/runner"
	"drover/convoy/task"
	"drover/store"
)

const (
	// RecoveryPatience is how long a starting engine waits for recovery before it serves
	// clients anyway. Usually the first request sees every task as it stands.
	RecoveryPatience = 10 * time.Second
	// environmentPatience lets the command that started the engine hand over its shell's secrets.
	environmentPatience = 5 * time.Second
)

// Leftover is a turn, a second opinion or a run of checks that an earlier engine left active.
type Leftover struct {
	Subject
	// Folder is where its agent works.
	Folder string
	// Resume takes it to its end. It calls caughtUp once clients would see it as it stands, unless it ends first.
	Resume func(ctx context.Context, turn runner.Turn, caughtUp func()) error
}

// Recover takes over what an earlier engine was doing: the working tasks, and some opinions.
func (s *Service) Recover(working []task.Task, leftovers []Leftover) {
	var again []task.Task
	for _, t := range working {
		if s.startsAgain(t) {
			again = append(again, t)
			continue
		}
		resume := func(ctx context.Context, turn runner.Turn, caughtUp func()) error {
			return s.resume(ctx, t, turn, caughtUp)
		}
		leftovers = append(leftovers, Leftover{Subject: Subject{Task: t}, Folder: t.Folder(), Resume: resume})
	}

	turns := make([]runner.Turn, len(leftovers))
	folders := map[task.Key]string{}
	for i, left := range leftovers {
		turns[i] = s.Runners.Claim(s.journalOf(left.Subject))
		ledger.LogOf(left.key()).Info("taken over from the last engine", "prompt_sent", turns[i].Begun(), "agent_running", turns[i].Running(), "restarts", left.attempt().Restarts)
		if turns[i].Begun() && left.attempt().Verdict == nil {
			folders[left.key()] = left.Folder
		}
	}
	s.Runners.InterruptUnclaimed()
	s.Agy.Sweep(folders)

	caughtUp := make(chan struct{}, len(leftovers))
	for i, left := range leftovers {
		s.Queue.Recover(queue.Key{Task: left.Task.ID, Opinion: left.Opinion}, left.Task, func(ctx context.Context) error {
			report := sync.OnceFunc(func() { caughtUp <- struct{}{} })
			defer report()
			return left.Resume(s.TaskEnv.ForWork(ctx, left.Task), turns[i], report)
		})
	}
	// Only now, since the work that has been adopted keeps its slots.
	for _, t := range again {
		s.startAgain(t)
	}
	patience := time.After(RecoveryPatience)
	for range leftovers {
		select {
		case <-caughtUp:
		case <-patience:
			return
		}
	}
}

// startsAgain reports whether a task goes back to the queue: no prompt was sent, or only checks were asked for.
func (s *Service) startsAgain(t task.Task) bool {
	if t.State == task.Checking {
		return t.Last().MayRestart() && t.Last().Verdict != nil
	}
	return t.Last().MayRestart() && !s.Runners.Begun(s.journalOf(Subject{Task: t}))
}

func (s *Service) startAgain(t task.Task) {
	ledger.Log(t.ID).Info("cut short with the last engine, so it starts again", "was", t.State, "restarts", t.Last().Restarts)
	if t.State != task.Checking {
		ledger.LogFailure(s.Workspace.DropHalfMade(s.TaskEnv.AsTask(context.Background(), t.ID), t))
	}
	_, err := s.Ledger.Update(t.ID, func(t *task.Task) error {
		t.Restart()
		return nil
	})
	if err != nil {
		s.Queue.Recover(queue.Key{Task: t.ID}, t, func(ctx context.Context) error { return s.SettleFromJournal(ctx, t, agents.HaltInterrupt) })
	} else if t.State == task.Checking {
		// The ledger queues only a task whose state has changed.
		s.Queue.Add(queue.Key{Task: t.ID})
	}
}

// resume follows a task's turn to its end, or judges one that has ended, and runs the checks.
func (s *Service) resume(ctx context.Context, t task.Task, turn runner.Turn, caughtUp func()) error {
	if t.State == task.Preparing {
		ledger.LogFailure(s.Workspace.DropHalfMade(context.WithoutCancel(ctx), t))
	}
	if t.State == task.Checking && !t.Last().MayRestart() {
		return s.SettleFromJournal(ctx, t, agents.HaltInterrupt)
	}
	if t.State == task.Checking {
		// A store that fails is reported when the attempt settles.
		_, _ = s.Ledger.Update(t.ID, func(t *task.Task) error {
			t.Restart()
			return nil
		})
	}
	return s.settleTurn(ctx, t, turn, caughtUp)
}

// SettleFromJournal settles an active task that nothing is running. If its
// agent never started, halt is the verdict. No check is run, so none can pass.
func (s *Service) SettleFromJournal(ctx context.Context, t task.Task, halt agents.Halt) error {
	ctx = Halted(s.TaskEnv.ForTask(ctx, t.ID), halt)
	if t.Last().Verdict != nil {
		return s.recheck(ctx, t)
	}
	return s.settleTurn(ctx, t, s.TurnOf(Subject{Task: t}), func() {})
}

// Halted returns a context that has been cancelled with halt.
func Halted(ctx context.Context, halt agents.Halt) context.Context {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	cancel(halt)
	return ctx
}

// TurnOf returns the turn of a subject that nothing is running.
func (s *Service) TurnOf(of Subject) runner.Turn { return s.Runners.Claim(s.journalOf(of)) }

func (s *Service) settleTurn(ctx context.Context, t task.Task, turn runner.Turn, caughtUp func()) error {
	transcript, err := s.Ledger.OpenTranscript(t)
	if err != nil {
		// For the sake of ending its processes.
		s.Adopt(Halted(ctx, agents.HaltInterrupt), Subject{Task: t}, turn, nil, caughtUp)
		return s.settle(ctx, t.ID, ledger.CannotRecord(err), nil)
	}
	defer transcript.Close()
	verdict := s.Adopt(ctx, Subject{Task: t}, turn, transcript, caughtUp)
	if verdict.State == task.Ready {
		caughtUp()
		s.awaitEnvironment(ctx, t)
	}
	return s.settle(ctx, t.ID, taskenv.EnvironmentAdvice(t, verdict), transcript)
}

// awaitEnvironment waits a little for secrets that the checks may need, and that no keychain has kept.
func (s *Service) awaitEnvironment(ctx context.Context, t task.Task) {
	deadline := time.Now().Add(environmentPatience)
	for ctx.Err() == nil && time.Now().Before(deadline) {
		if missing, _ := s.Environs.Peek(t); missing == nil {
			return
		}
		time.Sleep(20 * time.Millisecond)
	}
}

// Adopt is Supervise for a turn that was begun earlier, and may have ended. It calls began if the turn still runs.
func (s *Service) Adopt(ctx context.Context, of Subject, turn runner.Turn, transcript *store.Transcript, began func()) task.Verdict {
	if !turn.Begun() && ctx.Err() != nil {
		return agents.Halted(agents.HaltOf(ctx))
	}
	adapter, adapterErr := s.Roster.Adapter(of.attempt().Agent)
	if adapterErr != nil {
		// The journal cannot be judged, but its processes must still end.
		adapter = acp.Custom{ID: of.attempt().Agent}
		ctx = Halted(ctx, agents.HaltInterrupt)
	}
	env := turn.Env(context.WithoutCancel(ctx))
	follower := runner.Follower{Adapter: adapter, Began: func(*runner.Live) { began() }}
	if turn.Running() && !of.key().IsOpinion() {
		// The runner has the task's secrets, which are in no file. Peek loads what they are offered to.
		s.Environs.Peek(of.Task)
		s.Environs.Offer(env)
		pass, revoke := s.Tools.OpenBridge(ctx, of.Task, adapter.Info())
		defer revoke()
		follower.Pass = pass
	}
	verdict := s.Agy.AdoptTurn(s.agyTurn(of), adapter.Info().Secrets(env, of.attempt().Account != ""), func() task.Verdict {
		return s.follow(of, transcript, follower, func(f runner.Follower) runner.Outcome { return turn.Follow(ctx, f) })
	})
	if adapterErr != nil {
		return ledger.Unavailable(adapterErr)
	}
	return s.Roster.AdoptedVisit(adapter, of.attempt().Account).Advise(verdict)
}
