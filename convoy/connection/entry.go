package connection

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"drover/convoy/lazy"
	"drover/convoy/task"
)

const (
	maxValues  = 64
	maxCommand = 16 << 10
	maxTimeout = time.Hour
)

var synonyms = map[string]string{
	"cmd": "command", "path": "command", "arguments": "args", "environment": "env", "envs": "env",
	"workingdirectory": "cwd", "workingdir": "cwd",
	"serverurl": "url", "httpurl": "url", "baseurl": "url", "uri": "url", "httpheaders": "headers",
	"tooltimeoutsec": "timeoutseconds", "requestinit": "transport",
}

func keyOf(key string) string { return cmp.Or(synonyms[canonical(key)], canonical(key)) }

// entry is one server while it is being read.
type entry struct {
	Definition
	off     bool
	ignored []string
	// listed says that the command was a list, whose first word is never split.
	listed bool
}

// read goes on after a fault, so that a server that is switched off may have any.
func (e *entry) read(n node) (first error) {
	if !n.is('{') {
		return errors.New("its entry must be an object with a command or a url.")
	}
	for _, m := range n.members() {
		if !m.value.is('n') {
			first = cmp.Or(first, e.set(m))
		}
	}
	return first
}

func (e *entry) set(m member) error {
	text, isText := m.value.text()
	text = strings.TrimSpace(text)
	once := func(field *string) error {
		if !isText || *field != "" && text != "" && *field != text {
			return fmt.Errorf("%s must be given once, as text.", m.key)
		}
		*field = cmp.Or(text, *field)
		return nil
	}
	switch key := keyOf(m.key); {
	case (key == "command" || key == "transport") && m.value.is('{'):
		return e.read(m.value)
	case key == "command" && m.value.is('['):
		words, err := wordsOf(m)
		if len(words) > 0 {
			e.Command = words[0]
			e.Args = append(words[1:], e.Args...)
			e.listed = true
		}
		return err
	case key == "command":
		return once(&e.Command)
	case key == "args":
		words, err := wordsOf(m)
		e.Args = append(e.Args, words...)
		return err
	case key == "cwd":
		return once(&e.Dir)
	case key == "url":
		return once(&e.URL)
	case key == "env":
		return e.setValues(m, &e.Env, task.SecretEnv, variableName())
	case key == "headers":
		return e.setValues(m, &e.Headers, task.SecretHeader, headerName())
	case key == "timeout", key == "timeoutseconds":
		seconds, err := strconv.ParseFloat(text, 64)
		// Some hosts count this one in seconds, and others in milliseconds.
		if key == "timeout" && seconds > maxTimeout.Seconds() {
			seconds = min(seconds/1000, maxTimeout.Seconds())
		}
		e.TimeoutSeconds = seconds
		if err != nil || !(seconds >= 0 && seconds <= maxTimeout.Seconds()) {
			return fmt.Errorf("%s must be a number of seconds, at most 3600.", m.key)
		}
	case key == "disabled", key == "enabled":
		e.off = e.off || strings.EqualFold(text, strconv.FormatBool(key == "disabled"))
	case slices.Contains([]string{"type", "transport", "transporttype", "name", "description", "source"}, key):
		// The other keys say all that these could.
	case isText || len(m.value.items())+len(m.value.members()) > 0:
		e.ignored = append(e.ignored, m.key)
	}
	return nil
}

func wordsOf(m member) (words []string, _ error) {
	if line, isText := m.value.text(); isText {
		return task.SplitArguments(line)
	}
	sound := m.value.is('[')
	for _, item := range m.value.items() {
		word, isText := item.text()
		words = append(words, word)
		sound = sound && isText
	}
	if !sound {
		return nil, fmt.Errorf("%s must be a list of texts.", m.key)
	}
	return words, nil
}

var (
	variableName = lazy.Regexp(`^[A-Za-z_][\w.()-]{0,127}$`)
	headerName   = lazy.Regexp(`^[\w.-]{1,128}$`)
)

func (e *entry) setValues(m member, names *[]string, secret func(string) task.SecretName, valid *regexp.Regexp) error {
	pairs := m.value.members()
	for _, item := range m.value.items() {
		name, _ := item.field("name").text()
		pairs = append(pairs, member{name, item.field("value")})
	}
	if !m.value.is('{') && !m.value.is('[') || len(*names)+len(pairs) > maxValues {
		return fmt.Errorf(`%s must be an object such as {"NAME": "value"}, with at most %d names.`, m.key, maxValues)
	}
	for i, pair := range pairs {
		name := strings.TrimSpace(pair.key)
		value, isText := pair.value.text()
		if valid == headerName() {
			value = strings.TrimSpace(value)
		}
		_, repeated := e.Secrets[secret(name)]
		switch {
		case !valid.MatchString(name):
			return fmt.Errorf(`entry %d of %s has no usable name; write it as "NAME": "value".`, i+1, m.key)
		case pair.value.is('n'):
			continue
		case repeated:
			return fmt.Errorf("%s is in %s twice; keep one.", name, m.key)
		case !isText || len(value) > task.MaxSecret || strings.ContainsRune(value, 0) || valid == headerName() && strings.ContainsFunc(value, unicode.IsControl):
			return fmt.Errorf("the value of %s must be plain text of at most 8 KiB, and a header's must have no line break or tab.", name)
		case strings.Contains(value, "${input:"):
			return fmt.Errorf("%s refers to an editor's prompt; put the value itself there, and it goes to the keychain.", name)
		case value != task.Kept && strings.Contains(value, task.Kept):
			return fmt.Errorf("%s has more than %s in it; leave that alone, or replace all of it.", name, task.Kept)
		}
		*names = append(*names, name)
		e.Secrets[secret(name)] = value
	}
	slices.Sort(*names)
	return nil
}

func (e *entry) check() error {
	hidden := func(r rune) bool { return r == 0 || unicode.Is(unicode.Bidi_Control, r) }
	switch all := e.Summary() + e.Dir; {
	case e.Command == "" && e.URL == "":
		return errors.New("it has neither a command nor a url; give one.")
	case e.Command != "" && e.URL != "":
		return errors.New("it has both a command and a url; keep one.")
	case len(all) > maxCommand || strings.ContainsFunc(all, hidden):
		return errors.New("its command or url must be plain text of at most 16 KiB.")
	case strings.Contains(all, "${input:"):
		return errors.New("it refers to an editor's prompt with ${input:…}; put the value itself there.")
	case e.URL != "":
		return e.checkAddress()
	}
	return e.checkCommand()
}

// drop leaves out what does not apply to this kind of server.
func (e *entry) drop(key string, names *[]string, secret func(string) task.SecretName) {
	if len(*names) > 0 {
		e.ignored = append(e.ignored, key)
	}
	for _, name := range *names {
		delete(e.Secrets, secret(name))
	}
	*names = nil
}

func (e *entry) checkAddress() error {
	e.drop("env", &e.Env, task.SecretEnv)
	e.Args = nil
	e.Dir = ""
	if strings.Contains(e.URL, task.Kept) {
		e.Secrets[task.SecretURL] = task.Kept
		return nil
	}
	// A variable may stand anywhere, so such an address is checked when it is used.
	if !hasReference(e.URL) {
		if _, err := parseAddress(e.URL); err != nil {
			return err
		}
	}
	if shown, hidden := redact(e.URL); len(hidden) > 0 {
		e.Secrets[task.SecretURL] = e.URL
		e.URL = shown
	}
	return nil
}

func parseAddress(text string) (*url.URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("its url must be a whole address that starts with https:// or http://.")
	}
	return address, nil
}

// anchored matches a path that means the same wherever the engine was started.
var anchored = lazy.Regexp(`^([/~]|\\\\|[A-Za-z]:[/\\]|\$[{A-Z_]|%\w+%)`)

// isLine reports whether the command may be a whole command line, to be split into words.
func (e *entry) isLine() bool {
	return len(e.Args) == 0 && !anchored().MatchString(e.Command) || strings.IndexAny(e.Command, `"'`) == 0
}

// isProgram is false for a name that an edit of the connection would split or unquote.
func (e *entry) isProgram() bool {
	words, _ := task.SplitArguments(e.Command)
	return e.Command != "" && (!e.isLine() || slices.Equal(words, []string{e.Command}))
}

func (e *entry) checkCommand() error {
	e.drop("headers", &e.Headers, task.SecretHeader)
	if !e.listed && e.isLine() {
		words, err := task.SplitArguments(e.Command)
		if err != nil {
			return err
		}
		e.Command = words[0]
		e.Args = append(words[1:], e.Args...)
	}
	e.Command = strings.TrimSpace(e.Command)
	if len(e.Args) == 0 {
		e.Args = nil
	}
	switch at := secretArgument(e.Args); {
	case e.Dir != "" && !anchored().MatchString(e.Dir):
		return errors.New("its cwd is relative; give a full path, or ${workspaceFolder} for the task's worktree.")
	case !e.isProgram() || e.Dir == "" && !anchored().MatchString(e.Command) && strings.ContainsAny(e.Command, `/\`):
		return errors.New("its command must be a program's name or its full path.")
	case at >= 0:
		return fmt.Errorf("argument %d looks like a secret, and every program on this computer can read arguments; give it to the server under env instead.", at+1)
	}
	return nil
}
