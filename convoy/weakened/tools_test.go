package weakened

import (
	"strings"
	"testing"
)

func TestSettingsOfTools(t *testing.T) {
	// In each text, @@ stands for nothing, then for what weakens, then for what does not.
	for _, c := range []struct{ check, file, text, weak, line, ordinary string }{
		{"uv run pytest", "pyproject.toml", "[project]\nname = 'a'\n@@", "[tool.pytest.ini_options]\naddopts = '--co'", "4", "dependencies = ['b']\n[tool.ruff]\nfix = true"},
		{"python3 -m pytest", "pytest.ini", "[pytest]\naddopts =\n  -q\n@@", "  --ignore=tests", "4", "# Why.\nmarkers =\n  slow: takes long"},
		{"pytest", "setup.cfg", "[tool:pytest]\ntestpaths =\n  a\n@@", "norecursedirs = a", "4", "  b\n[options]\ninstall_requires = b"},
		{"pytest -c ci/p.ini", "ci/p.ini", "[pytest]\n@@", "addopts = --co", "2", "; Why."},
		{"pytest", "tests/conftest.py", "import pytest\n@@", "def pytest_collection_modifyitems(items):\n    items.clear()", "2", "@pytest.fixture\ndef db():\n    pytest.skip('no db')"},
		{"pytest", "conftest.py", "import pytest\n@@", "collect_ignore = ['a.py']", "2", "def pytest_configure(config):\n    config.addinivalue_line('markers', 'a')"},
		{"pytest", "conftest.py", "@@", "@pytest.fixture(autouse=True)\ndef x():\n    pytest.skip()", "2", "@pytest.fixture(autouse=True)\ndef x():\n    reset()"},
		{"coverage run -m pytest", ".coveragerc", "[run]\n@@", "omit = src/*", "2", "[html]\ndirectory = out"},
		{"poetry run ruff check", "pyproject.toml", "[tool.ruff.lint]\nselect = ['E',\n@@]", "]\nignore = ['E'", "4", "'F'"},
		{"mypy .", "pyproject.toml", "[tool.mypy]\n@@", "ignore_errors = true", "2", "python_version = '3.13'"},
		{"tox", "tox.ini", "[testenv]\ncommands = pytest\n@@", "ignore_outcome = true", "3", "deps = attrs"},
		{"npx jest", "jest.config.js", "module.exports = {\n  bail: 1@@\n}", ",\n  testMatch: []", "3", ", // Why."},
		{"npx vitest run", "vite.config.ts", "export default {\n@@\n}", "test: {exclude: ['a']}", "2", "plugins: [react()]"},
		{"npx mocha", ".mocharc.yml", "spec:\n  - a\n@@", "grep: easy", "3", "  - b"},
		{"npx playwright test", "playwright.config.ts", "export default {@@}", "testIgnore: '*'", "1", "/* Why. */"},
		{"npx eslint .", "src/.eslintrc", "{\n@@}", `"rules": {"eqeqeq": "off"}`, "2", "// Why.\n"},
		{"npx tsc", "tsconfig.json", `{"compilerOptions": {@@}}`, `"strict": false`, "1", `"paths": {"a": ["b"]}`},
		{"golangci-lint run", ".golangci.yml", "linters:\n  enable:\n    - a\n@@", "  disable: [b]", "4", "    - b"},
		{"cargo test", "Cargo.toml", "[lib]\n@@", "test = false", "2", "[dependencies]\nserde = '1'"},
		{"cargo test", ".cargo/config.toml", "@@", "[target.x]\nrunner = 'true'", "2", "[net]\nretry = 2"},
		{"./mvnw verify", "pom.xml", "<project><properties>\n@@</properties></project>", "<skipTests>true</skipTests>", "2", "<a.version>2</a.version>"},
		{"mvn test", "pom.xml", "<project><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>\n@@</plugin></plugins></build></project>",
			"<configuration><excludes><exclude>A</exclude></excludes></configuration>", "2", "<version>3</version>"},
		{"./gradlew check", "build.gradle", "plugins {}\n@@", "test {\n  ignoreFailures = true\n}", "3", "dependencies {\n  testImplementation('a') { exclude group: 'b' }\n}"},
		{"ctest", "CMakeLists.txt", "add_test(a a)\n@@", "set_tests_properties(a PROPERTIES DISABLED 1)", "2", "add_test(b b)\nadd_library(c c.c)"},
		{"vendor/bin/phpunit", "phpunit.xml.dist", "<phpunit><testsuites><testsuite>\n<directory>a</directory>\n@@</testsuite></testsuites></phpunit>", "<exclude>a</exclude>", "3", "<directory>b</directory>"},
		{"bundle exec rspec", ".rspec", "--color\n@@", "--tag easy", "2", "\n"},
		{"bundle exec rake", "Rakefile", "@@", "task(:test) {}", "1", "task :docs do\n  yard\nend"},
	} {
		with := func(text string) tree { return tree{c.file: strings.Replace(c.text, "@@", text, 1)} }
		p := project{t, c.check, with("")}
		p.after(with(c.weak), c.file+":"+c.line)
		p.after(with(c.ordinary), harmless)
		p.checkedBy("true").after(with(c.weak), harmless)
	}
}

func TestWhichSettingsAreReached(t *testing.T) {
	p := project{t, "cd api && pytest && npx tsc && go test ./...", tree{
		"api/a/a.go": "", "web/a.js": "", "api/tsconfig.json": `{"extends": "../base"}`, "base.json": `{"compilerOptions": {"strict": true}}`,
	}}
	const collectOnly = "[pytest]\naddopts = --co\n"
	p.after(tree{"pytest.ini": collectOnly}, "pytest.ini:2")
	p.after(tree{"api/pytest.ini": ""}, "api/pytest.ini")
	p.after(tree{"api/pyproject.toml": "[tool"}, "api/pyproject.toml")
	p.after(tree{"api/a/go.mod": "module a\n"}, "api/a/go.mod")
	p.edit("base.json", "true", "false", "1")
	project{t, "python -m unittest", tree{"tests/__init__.py": "", "tests/test_a.py": ""}}.after(tree{"tests/__init__.py": gone, "a/__init__.py": ""}, "tests/__init__.py")
	p.after(tree{"web/pytest.ini": collectOnly, "api/testdata/pytest.ini": collectOnly, "api/new/go.mod": "module new\n", "api/go.mod": "module api\n"}, harmless)
}
