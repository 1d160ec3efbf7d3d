package task

import (
	"bytes"
	"encoding/json"
	"strings"
)

// MaxSchema bounds a JSON schema, which is stored with every attempt.
const MaxSchema = 64 << 10

// ReadSchema returns a JSON schema as it is stored. A blank one is none.
func ReadSchema(text string) (string, error) {
	if len(text) > MaxSchema {
		return "", Refuse(CodeInvalid, "The JSON schema is over %d KiB; give a smaller one.", MaxSchema>>10)
	}
	text = strings.TrimSpace(CleanText(text))
	if text == "" {
		return "", nil
	}
	var compact bytes.Buffer
	if err := json.Compact(&compact, []byte(text)); err != nil {
		return "", Refuse(CodeInvalid, "The schema is not valid JSON (%v); correct it.", err)
	}
	if text[0] != '{' {
		return "", Refuse(CodeInvalid, `The schema must be a JSON object, such as {"type":"string"}.`)
	}
	return compact.String(), nil
}

// StructuredOutput returns the result of an attempt that was given a schema, or nil.
func (a *Attempt) StructuredOutput() json.RawMessage {
	if a.Schema == "" || a.Verdict == nil || !json.Valid([]byte(a.Verdict.Result)) {
		return nil
	}
	return json.RawMessage(a.Verdict.Result)
}
