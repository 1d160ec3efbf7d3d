package task

import (
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// Limits on what an agent asks, and on the reply.
const (
	MaxQuestion      = 8 << 10
	MaxChoice        = 200
	MaxChoices       = 10
	MaxOpenQuestions = 10
	MaxAnswer        = 64 << 10
)

// What a question adds to the other vocabularies.
const (
	// Unanswered is a turn that was valid, but ended with a question open.
	Unanswered Reason = "unanswered"
	// ActionAnswer answers the open questions, which continues the task.
	ActionAnswer Action = "answer"
	// EventQuestion and EventAnswer hold their Text, and the question's number in Key.
	EventQuestion EventKind = "question"
	EventAnswer   EventKind = "answer"
)

// Question is something that an agent asked its user.
type Question struct {
	// Number is never used twice in a task, by a question or by a [Petition].
	Number  int    `json:"number"`
	Attempt int    `json:"attempt"`
	Text    string `json:"text"`
	// Choices are suggestions: any text is an answer.
	Choices []string  `json:"choices,omitempty"`
	Asked   time.Time `json:"asked"`
	Answer  string    `json:"answer,omitempty"`
	// SentIn is the attempt whose prompt carried the answer.
	SentIn int `json:"sent_in,omitempty"`
}

// Asking is what a task keeps of its agent's questions and permission requests.
type Asking struct {
	// Questions loses each one when the agent has fetched its answer.
	Questions []Question `json:"questions,omitempty"`
	Petitions []Petition `json:"petitions,omitempty"`
	Grants    []Grant    `json:"grants,omitempty"`
	// Asked counts all the questions and petitions that there have been.
	Asked int `json:"asked,omitempty"`
}

// NewQuestion tidies what an agent asks, or refuses it.
func NewQuestion(text string, choices []string) (Question, error) {
	q := Question{Text: strings.TrimSpace(CleanText(text))}
	switch {
	case q.Text == "":
		return q, Refuse(CodeInvalid, "The question is empty; say what you need to know.")
	case len(q.Text) > MaxQuestion:
		return q, Refuse(CodeInvalid, "A question may hold at most %d KiB; put the background in a file and name it.", MaxQuestion>>10)
	}
	for _, choice := range choices {
		if utf8.RuneCountInString(choice) > MaxChoice {
			return q, Refuse(CodeInvalid, "A choice may hold at most %d characters; explain it in the question.", MaxChoice)
		}
		choice = OneLine(choice, MaxChoice)
		if choice != "" && !slices.Contains(q.Choices, choice) {
			q.Choices = append(q.Choices, choice)
		}
		if len(q.Choices) > MaxChoices {
			return q, Refuse(CodeInvalid, "A question may offer at most %d choices; offer fewer.", MaxChoices)
		}
	}
	return q, nil
}

// ReadAnswer tidies what the user answered, or refuses it.
func ReadAnswer(text string) (string, error) {
	text = strings.TrimSpace(CleanText(text))
	switch {
	case text == "":
		return "", Refuse(CodeInvalid, "The answer is empty; say what the agent should know.")
	case len(text) > MaxAnswer:
		return "", Refuse(CodeInvalid, "An answer may hold at most %d KiB; put the bulk in a file and name it.", MaxAnswer>>10)
	case !utf8.ValidString(text):
		return "", Refuse(CodeInvalid, "The answer is not valid UTF-8 text; save it as UTF-8.")
	}
	return text, nil
}

// Numbered reports whether a number can stand for a choice: none of them starts with a digit.
func (q Question) Numbered() bool {
	return !slices.ContainsFunc(q.Choices, func(c string) bool { return c[0] >= '0' && c[0] <= '9' })
}

// Pick returns the choice that text names by its words or its place, or else text.
func (q Question) Pick(text string) string {
	for i, choice := range q.Choices {
		if !slices.Contains(q.Choices, text) && strings.EqualFold(text, choice) || q.Numbered() && text == strconv.Itoa(i+1) {
			return choice
		}
	}
	return text
}

// OpenQuestions returns those that await an answer. A further attempt leaves them behind.
func (t *Task) OpenQuestions() (open []Question) {
	for _, q := range t.Questions {
		if q.Answer == "" && q.Attempt == t.Last().Number && !t.State.Closed() {
			open = append(open, q)
		}
	}
	return open
}

// Question returns the stored question with a number, or nil.
func (t *Task) Question(number int) *Question {
	if at := slices.IndexFunc(t.Questions, func(q Question) bool { return q.Number == number }); at >= 0 {
		return &t.Questions[at]
	}
	return nil
}

// Ask stores a question of the running attempt, unless it repeats one whose
// answer the agent has yet to fetch.
func (t *Task) Ask(q Question, now time.Time) (stored Question, isNew bool, err error) {
	for _, earlier := range t.Questions {
		if earlier.Text == q.Text && (len(q.Choices) == 0 || slices.Equal(earlier.Choices, q.Choices)) {
			return earlier, false, nil
		}
	}
	if len(t.OpenQuestions()) >= MaxOpenQuestions {
		return q, false, Refuse(CodeWrongState, "%d questions are open already; wait for their answers.", MaxOpenQuestions)
	}
	t.Asked++
	q.Number = t.Asked
	q.Attempt = t.Last().Number
	q.Asked = now
	t.Questions = append(t.Questions, q)
	return q, true, nil
}

// Fetched notes that the running turn has the answer to a question.
func (t *Task) Fetched(number int) {
	t.Questions = slices.DeleteFunc(t.Questions, func(q Question) bool { return q.Number == number })
}

// sendAnswers returns the answers that no turn has had, and counts them as the last attempt's.
func (t *Task) sendAnswers() (told []string) {
	for i := range t.Questions {
		if q := &t.Questions[i]; q.Answer != "" && q.SentIn == 0 {
			q.SentIn = t.Last().Number
			told = append(told, "You asked: "+q.Text+"\nMy answer: "+q.Answer)
		}
	}
	return told
}

// OwesAnswers reports whether every question is answered, and the agent lacks some of the answers.
func (t *Task) OwesAnswers() bool {
	return len(t.OpenQuestions()) == 0 && slices.ContainsFunc(t.Questions, func(q Question) bool { return q.Answer != "" && q.SentIn == 0 })
}

// ContinueWithAnswers is [Task.Again] for a task that owes answers, and returns the prompt.
func (t *Task) ContinueWithAnswers() (string, error) {
	if err := t.Again(""); err != nil {
		return "", err
	}
	return strings.Join(t.sendAnswers(), "\n\n") + "\n\nGo on with the task.", nil
}

// BeginAsking drops what earlier attempts left open, and has the last one told
// of the answers that they never fetched.
func (t *Task) BeginAsking() {
	now := t.Last().Number
	for i := range t.Questions {
		if q := &t.Questions[i]; q.SentIn != 0 && t.Attempts[q.SentIn-1].Missed() && !t.answerIsNotice(*q) {
			q.SentIn = 0
		}
	}
	t.Notices = append(t.Notices, t.sendAnswers()...)
	t.Questions = slices.DeleteFunc(t.Questions, func(q Question) bool { return q.SentIn != now })
	t.Grants = slices.DeleteFunc(t.Grants, func(g Grant) bool { return g.Attempt != 0 && g.Attempt != now })
	t.Petitions = nil
}

// answerIsNotice reports whether [Task.TellNotices] already carries an answer past a missed attempt.
func (t *Task) answerIsNotice(q Question) bool {
	return slices.ContainsFunc(t.Attempts[q.SentIn-1].Notices, func(n string) bool { return strings.HasPrefix(n, "You asked: "+q.Text+"\n") })
}

// SyncWaiting has a task wait for as long as its running turn has asked for something.
func (t *Task) SyncWaiting() error {
	switch asks := len(t.OpenQuestions()) > 0 || slices.ContainsFunc(t.Petitions, Petition.Open); {
	case asks && t.State == Running:
		return t.Become(Waiting)
	case !asks && t.State == Waiting:
		return t.Become(Running)
	}
	return nil
}

// EndAsking is for a turn that is over. Its questions stay open, and its petitions do not.
func (t *Task) EndAsking() error {
	for _, p := range slices.Clone(t.Petitions) {
		t.ClosePetition(p.Key, false)
	}
	if t.State == Waiting {
		return t.Become(Running)
	}
	return nil
}

// Heed returns the verdict on a turn, given what it asked and never got.
func (t *Task) Heed(v Verdict) Verdict {
	if v.Reason == PermissionDenied && v.Action == ActionContinue && len(t.Petitions) > 0 {
		v.Advice = "It asked, and no answer came in time. Its work is kept. Allow that operation, and continue."
		v.Action = ActionAllow
	}
	unanswered := Verdict{State: NeedsAttention, Reason: Unanswered, Detail: "The agent ended its turn without the answer to its question."}
	switch {
	case len(t.OpenQuestions()) > 0:
		unanswered.Advice = "Its work is kept. Your answer continues the task."
		unanswered.Action = ActionAnswer
	case t.OwesAnswers():
		unanswered.Advice = "Your answer is kept, and goes with the next turn."
		unanswered.Action = ActionContinue
	default:
		return v
	}
	return v.Overruled(unanswered)
}
