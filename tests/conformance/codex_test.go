package conformance_test

import "regexp"

func init() {
	dialects["codex"] = dialect{
		// The thread's opening and the turn's two ends, from the server or from `codex exec`.
		// A sub-agent's turn has the same events, and is covered with the real program.
		deciding: regexp.MustCompile(`^\{"id":(\d+|"thread/\w+"),"result":\{"thread":|^\{"method":"turn/(started|completed)"|^\{"type":"(thread.started|turn.started|turn.completed)"`),
		unknown:  `{"method":"turn/novelty","params":{"turn":{"status":"failed"}}}`,
	}
}
