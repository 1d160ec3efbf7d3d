package agents

import (
	"os"
	"path/filepath"
	"time"

	"drover/convoy/task"
)

// MailboxFile is in the turn's Folder. It reaches a CLI that reads its stdin to the
// end before it starts: code of the adapter's, inside that CLI, follows the file.
const MailboxFile = "mailbox.jsonl"

// Post is [Output.Send] by way of the [MailboxFile].
func (o *Output) Post(message any) {
	sent := len(o.Input)
	o.Send(message)
	o.Mail = append(o.Mail, o.Input[sent:]...)
	o.Input = o.Input[:sent]
}

// openMailbox is called before the CLI starts, which could put a link in the file's place.
func openMailbox(folder string) (*os.File, error) {
	return os.OpenFile(filepath.Join(folder, MailboxFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE|os.O_EXCL, 0o600)
}

func (s *supervisor) post(line []byte, now time.Time) {
	if !s.record(task.Record{Stream: task.StreamSent, At: now, Data: s.secrets.Mask(line[:len(line)-1])}) {
		return
	}
	if _, err := s.mailbox.Write(line); err != nil {
		s.refuse(Exit{Halt: HaltJournal, Cause: err.Error()})
	}
}
