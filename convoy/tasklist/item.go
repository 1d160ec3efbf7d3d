package tasklist

import (
	"slices"
	"strings"

	"drover/convoy/lazy"
)

var (
	marker = lazy.Regexp(`^[ \t]*(?:[-*+]|(\d+)[.)])[ \t]*`)
	// box is a tick box at the start of a text. Its group is set if it is ticked or cancelled.
	box     = lazy.Regexp(`^(?:\[ ?\](?:\s+|$)|☐\s*|(\[ ?[xX✓✔-] ?\](?:\s+|$)|[☑☒✅]\x{fe0f}?\s*))`)
	openBox = lazy.Regexp(`(?m)^\s*[-*+] \[ \]`)
	struck  = lazy.Regexp(`^~~[^~]+~~$`)
	// prefix is "shop: " or "[shop] " ahead of an item.
	prefix = lazy.Regexp(`^(?:\[([^\]]+)\]:?|(\S+?):\**) +(\S.*)$`)
	// settingLine is a setting on a line of its own, and settingsAtEnd are some in brackets that end the first line.
	settingLine   = lazy.Regexp(`(?i)^\s*(?:[-*+] +)?\**(project|repo|repository|agent|after|depends on)\**:\** *(\S.*?)\s*$`)
	settingsAtEnd = lazy.Regexp(`(?i)\s*\(((?:project|repo|repository|agent|after)[: ][^()]*)\)[.,;]?$`)
	settingStart  = lazy.Regexp(`(?i)(?:^|[,;] *)(project:|repo:|repository:|agent:|after[: ])`)
	// beforeLine makes an "After:" of the same item the other half of a comparison.
	beforeLine = lazy.Regexp(`(?i)^\s*(?:[-*+] +)?\**before\**:`)
	numbers    = lazy.Regexp(`(?i)^(?:previous|#?\d+(?:(?:[ ,;&]|and)+#?\d+)*)\.?$`)
)

// splitMarker returns the number of an item, if it has one, and the rest of its first line.
func splitMarker(line string) (label, rest string) {
	line = withPlainBullet(line)
	found := marker().FindStringSubmatch(line)
	if found == nil {
		return "", line
	}
	return found[1], line[len(found[0]):]
}

// entryOf reads an item or a section: its first line, and the lines from one index to another.
func (o *outline) entryOf(first string, from, to int, project string) *entry {
	e := &entry{}
	first = strings.TrimSpace(first)
	if found := box().FindStringSubmatch(first); found != nil {
		first = first[len(found[0]):]
		if found[1] != "" {
			e.skipped = "ticked"
		}
	}
	if struck().MatchString(first) {
		e.skipped = "struck out"
	}
	first = e.takeSettingsAtEnd(first)
	var body []string
	compares := slices.ContainsFunc(o.lines[from:to], beforeLine().MatchString)
	for i := from; i < to; i++ {
		found := settingLine().FindStringSubmatch(o.lines[i])
		if found != nil && compares && strings.EqualFold(found[1], "after") {
			found = nil
		}
		if o.inCode[i] || found == nil || !e.set(found[1], found[2]) {
			body = append(body, o.lines[i])
		}
	}
	if found := prefix().FindStringSubmatch(first); found != nil && e.Project == "" && project == "" {
		e.prefix = plainName(found[1] + found[2])
		if o.isProject(e.prefix) {
			e.Project = e.prefix
			first = found[3]
		}
	}
	if e.Project == "" {
		e.Project = project
	}
	rest := strings.Join(dedent(body), "\n")
	e.Prompt = strings.TrimSpace(first + "\n" + rest)
	if e.skipped != "" && openBox().MatchString(rest) {
		e.skipped += ", with the unticked lines under it"
	}
	return e
}

// takeSettingsAtEnd reads "(project: shop, after: 2)", and returns the line without it. Other brackets stay.
func (e *entry) takeSettingsAtEnd(line string) string {
	found := settingsAtEnd().FindStringSubmatch(line)
	if found == nil {
		return line
	}
	settings := found[1]
	starts := settingStart().FindAllStringSubmatchIndex(settings, -1)
	read := *e
	for i, start := range starts {
		end := len(settings)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		key := settings[start[2] : start[3]-1]
		value := strings.TrimSpace(settings[start[3]:end])
		// "(after #12)" and "(after 2020)" are prose, unless a colon says otherwise.
		hasColon := settings[start[3]-1] == ':'
		isProse := !hasColon && (strings.Contains(value, "#") || longNumber().MatchString(value))
		if hasColon && strings.EqualFold(key, "after") {
			read.after = append(read.after, value)
		} else if isProse || !read.set(key, value) {
			return line
		}
	}
	if len(starts) == 0 || starts[0][0] != 0 {
		return line
	}
	*e = read
	return strings.TrimSuffix(line, found[0])
}

var longNumber = lazy.Regexp(`\d{4}`)

// set takes a setting, and reports false for one that is more likely a sentence of the task, such as "After: the page loads".
func (e *entry) set(key, value string) bool {
	switch strings.ToLower(key) {
	case "after", "depends on":
		if !numbers().MatchString(value) {
			e.perhapsAfter = append(e.perhapsAfter, value)
			return false
		}
		e.after = append(e.after, value)
	case "agent":
		if strings.Contains(value, " ") {
			return false
		}
		e.setAgent(plainName(value))
	default:
		if e.Project != "" && !strings.EqualFold(e.Project, plainName(value)) {
			e.Problem = "It names two projects; keep one, and make another item for the other."
		}
		e.Project = plainName(value)
	}
	return true
}
