package ledger

import (
	"context"
	"sync"

	"drover/convoy/task"
)

// loans holds the tasks whose conversation is open in the user's terminal.
type loans struct {
	mu   sync.Mutex
	open map[task.ID]*loan
}

type loan struct{ cancel context.CancelFunc }

// Lent reports whether a task is open in a terminal.
func (l *Ledger) Lent(id task.ID) bool { return l.loanOf(id) != nil }

func (l *Ledger) loanOf(id task.ID) *loan {
	l.loans.mu.Lock()
	defer l.loans.mu.Unlock()
	return l.loans.open[id]
}

// Lend marks a claimed task as open in a terminal, until end or EndLoan is called. Either cancels the context.
func (l *Ledger) Lend(ctx context.Context, id task.ID) (_ context.Context, end func()) {
	ctx, cancel := context.WithCancel(ctx)
	begun := &loan{cancel}
	l.loans.mu.Lock()
	defer l.loans.mu.Unlock()
	if l.loans.open == nil {
		l.loans.open = map[task.ID]*loan{}
	}
	l.loans.open[id] = begun
	return ctx, func() { l.endLoan(id, begun) }
}

// EndLoan takes a task back from the terminal.
func (l *Ledger) EndLoan(_ context.Context, id task.ID) error {
	if open := l.loanOf(id); open != nil {
		l.endLoan(id, open)
	}
	return nil
}

func (l *Ledger) endLoan(id task.ID, ending *loan) {
	ending.cancel()
	l.loans.mu.Lock()
	current := l.loans.open[id] == ending
	if current {
		delete(l.loans.open, id)
	}
	l.loans.mu.Unlock()
	if current {
		l.Touch(id)
	}
}
