package tasks

import (
	"context"
	"strings"

	"drover/assets"
	"drover/convoy/api"
	"drover/convoy/lazy"
	"drover/convoy/task"
)

// BuiltInTemplates returns the templates that come with Drover.
func BuiltInTemplates() (templates []task.Template, err error) {
	files, err := assets.Templates.ReadDir("templates")
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		text, err := assets.Templates.ReadFile("templates/" + file.Name())
		if err != nil {
			return nil, err
		}
		templates = append(templates, task.Template{Name: strings.TrimSuffix(file.Name(), ".md"), Prompt: string(text), BuiltIn: true})
	}
	return templates, nil
}

// Templates returns the built-in templates, then the user's own.
func (s *Service) Templates(context.Context) ([]task.Template, error) {
	templates, err := BuiltInTemplates()
	if err != nil {
		return nil, err
	}
	own, err := s.Store.Templates()
	return append(templates, own...), err
}

var notInTemplateName = lazy.Regexp(`[^\pL\pM\pN]+`)

// templateName turns "Docs drift" into "docs-drift".
func templateName(given string) string {
	return strings.Trim(notInTemplateName().ReplaceAllString(strings.ToLower(given), "-"), "-")
}

// Template returns one template.
func (s *Service) Template(ctx context.Context, name string) (task.Template, error) {
	templates, err := s.Templates(ctx)
	if err != nil {
		return task.Template{}, err
	}
	for _, t := range templates {
		if t.Name == templateName(name) {
			return t, nil
		}
	}
	return task.Template{}, task.Refuse(task.CodeNotFound, "There is no template %q; `drover template list` shows their names.", task.OneLine(name, 60))
}

// AddTemplate saves a prompt under a name.
func (s *Service) AddTemplate(ctx context.Context, request api.NewTemplate) (task.Template, error) {
	t := task.Template{Name: templateName(request.Name), Prompt: request.Prompt}
	if err := task.CheckPrompt(t.Prompt); err != nil {
		return t, err
	}
	switch existing, missing := s.Template(ctx, t.Name); {
	case t.Name == "" || len([]rune(t.Name)) > 60:
		return t, task.Refuse(task.CodeInvalid, "A template needs a name of 1 to 60 letters or digits, such as release-notes.")
	case existing.BuiltIn:
		return t, task.Refuse(task.CodeInvalid, "%s is a built-in template; choose another name.", t.Name)
	case missing == nil && !request.Replace:
		return t, &task.Refusal{Code: task.CodeInvalid, Confirm: task.OverruleReplace, Message: "There is already a template " + t.Name + "; replace it, or choose another name."}
	}
	return t, s.Store.PutTemplate(t)
}

// RemoveTemplate forgets one of the user's templates, and returns it.
func (s *Service) RemoveTemplate(ctx context.Context, name string) (task.Template, error) {
	t, err := s.Template(ctx, name)
	if err != nil {
		return t, err
	}
	if t.BuiltIn {
		return t, task.Refuse(task.CodeInvalid, "%s is built in; only your own templates can be removed.", t.Name)
	}
	return t, s.Store.DeleteTemplate(t.Name)
}
