import json

import pytest

from archivist.audit.rules.stale_command import RULE
from archivist.audit.subject import open_subject
from tests.support import commit, write

NX = {"nx.json": "{}", "project.json": '{"targets": {"bake": {}}}'}


@pytest.fixture
def changed(make_repo):
    def run(command, before, after, is_committed=True):
        root = make_repo({**before, "AGENTS.md": f"- Run `{command}`\n"})
        assert list(RULE.check(open_subject(root))) == []
        for name, content in after.items():
            (root / name).unlink() if content is None else write(root, {name: content})
        if is_committed:
            commit(root)
        return list(RULE.check(open_subject(root)))

    return run


@pytest.mark.parametrize("is_committed", [True, False])
@pytest.mark.parametrize(
    ("command", "path", "manifest"),
    [
        ("mise run NAME", "mise.toml", '[tasks.NAME]\nrun = "make"\n'),
        ("mise NAME", ".config/mise/config.toml", '[tasks]\r\nNAME = "make"\r\n'),
        ("uvx tox -e py312,NAME", "tox.ini", "[testenv:NAME]\ncommands = make\n"),
        ("tox run -e NAME", "pyproject.toml", '[tool.tox.env.NAME]\ncommands = [["make"]]\n'),
        ("pnpm turbo run build NAME", "turbo.json", '{ // Tasks\n"tasks": {"NAME": {"cache": false},}}'),
        ("npx nx run web:NAME", "web/project.json", '{"targets": {"NAME": {"command": "make"}}}'),
        ("nx NAME web", "web/project.json", '{"targets": {"NAME": {"command": "make"}}}'),
        ("./gradlew :app:NAME", "app/build.gradle.kts", 'tasks.register<Exec>("NAME") {\n  run("make")\n}\n'),
        ("gradle clean NAME", "build.gradle", "task NAME {\n  run 'make'\n}\n"),
        ("./mvnw verify -PNAME", "pom.xml", "<profile>\n<id>NAME</id>\n<build/></profile>"),
        ("bin/rails data:NAME[all]", "lib/a.rake", "namespace :data do\n  task NAME: :a do\n    go\n  end\nend\n"),
        ("cargo NAME", ".cargo/config.toml", '[alias]\nNAME = "run -p gen"\n'),
    ],
)
def test_follows_a_rename(changed, command, path, manifest, is_committed):
    before, after = ({path: manifest.replace("NAME", name)} for name in ("bake", "cook"))
    [found] = changed(command.replace("NAME", "bake"), before, after, is_committed)
    assert (found.severity, bool(found.cause.commit), found.proof.path) == ("warning", is_committed, path)
    assert found.fixes[0].drafts[0].new == f"Run `{command.replace('NAME', 'cook')}`"


@pytest.mark.parametrize(
    ("command", "path", "manifest"),
    [
        ("mise run test:slow", "mise-tasks/test/slow.sh", "#!/bin/sh\n"),
        ("./gradlew :legacy:api:test", "settings.gradle", "include ':app', ':legacy:api'\n"),
        ("./gradlew spotlessApply", "build.gradle", "plugins { id 'com.diffplug.spotless' }\n"),
        ("mvn spotless:apply", "pom.xml", "<artifactId>spotless-maven-plugin</artifactId>"),
        ("mvn spring-boot:run", "pom.xml", "<artifactId>spring-boot-maven-plugin</artifactId>"),
        ("./gradlew bake-all", "build.gradle", "tasks.register('bake-all')\n"),
        ("cargo +nightly bake", ".cargo/config.toml", '[alias]\nbake = "run"\n'),
        ("mvn test -pl legacy", "pom.xml", "<module>legacy</module>"),
    ],
)
def test_a_removal(changed, command, path, manifest):
    [found] = changed(command, {path: manifest}, {path: None if "tasks/" in path else ""})
    assert (found.severity, found.fixes) == ("warning", ())


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("mise run bake", {"mise.toml": "[tasks.bake]\n"}, {"mise.toml": "", ".mise/tasks/bake": "make"}),
        ("mise run bake", {"mise.toml": "[tasks.bake]\n"}, {"mise.toml": '[tasks.cook]\nalias = "bake"\n'}),
        ("mise run bake", {"mise.toml": "[tasks.bake]\n"}, {"mise.toml": '[task_config]\nincludes = ["jobs"]\n'}),
        ("tox -e bake", {"tox.ini": "[testenv:bake]\n"}, {"tox.ini": "[testenv:{b,m}ake]\n"}),
        ("gradle bake", {"build.gradle": "task bake\n"}, {"build.gradle": "", "buildSrc/A.kt": 'add("bake")\n'}),
        ("rake db:seed", {"Rakefile": 'task "db:seed"\n'}, {"Rakefile": ""}),
        ("gradle fromAPlugin", {"build.gradle": "task bake\n"}, {"build.gradle": ""}),
        ("gradle clean", {"build.gradle": "task clean\n"}, {"build.gradle": ""}),
        ("gradle :a:test", {"settings.gradle": "include 'a'\n"}, {"settings.gradle": "include 'a:b'\n"}),
        ("mvn -pl a/b", {"pom.xml": "<module>a/b</module>"}, {"pom.xml": "", "a/pom.xml": "<module>b</module>"}),
        ("nx bake", NX, {"project.json": "{}", "package.json": '{"scripts": {"bake": "make"}}'}),
        ("nx bake", NX, {"project.json": "{}", "nx.json": '{"plugins": [{"options": {"targetName": "bake"}}]}'}),
        ("cd ../other && rake bake", {"Rakefile": "task :bake\n"}, {"Rakefile": ""}),
    ],
)
def test_a_name_that_may_come_from_elsewhere(changed, command, before, after):
    assert changed(command, before, after) == []


def test_follows_renamed_packages_in_filters(changed):
    def workspace(*names):
        return {f"p{index}/package.json": json.dumps({"name": name}) for index, name in enumerate(names)}

    found = changed("turbo build -F '@old/*' -F old", workspace("@old/a", "old"), workspace("@new/a", "new"))
    assert [each.fixes[0].drafts[0].new for each in found] == [
        *("Run `turbo build -F '@new/*' -F old`", "Run `turbo build -F '@old/*' -F new`")
    ]


def test_follows_a_script_that_was_renamed_and_edited(changed):
    before, after = (
        {"package.json": json.dumps({"scripts": {f"{name}:dev": f"cd {name} && vite --port 3000"}})}
        for name in ("site", "web")
    )
    [found] = changed("npm run site:dev", before, after)
    assert (found.fixes[0].drafts[0].new, found.fixes[0].safe) == ("Run `npm run web:dev`", False)


def test_follows_a_script_whose_file_moved_as_it_was_renamed(changed):
    scripts = ({"report": "bun index.ts"}, {"start": "bun ./src/index.ts"})
    [found] = changed("npm run report", *({"package.json": json.dumps({"scripts": each})} for each in scripts))
    assert found.fixes[0].drafts[0].new == "Run `npm run start`"


def test_a_build_tool_whose_files_are_gone(changed):
    [found] = changed("mvn verify", {"pom.xml": "<project/>"}, {"pom.xml": None, "build.gradle": ""})
    assert (found.severity, found.message) == ("warning", "This runs mvn, but the repo no longer builds with it.")


@pytest.mark.parametrize(
    ("command", "after", "fixed"),
    [
        ("make bake", {"justfile": "bake:\n  go\n"}, ["Run `just bake`"]),
        ("make bake", {"mise.toml": '[tasks]\nbake = "go"\n'}, ["Run `mise run bake`"]),
        ("make bake V=1", {"justfile": "bake:\n  go\n"}, []),
    ],
)
def test_follows_a_target_to_another_runner(changed, command, after, fixed):
    [found] = changed(command, {"Makefile": "bake:\n\tgo\n"}, {"Makefile": None, **after})
    assert [fix.drafts[0].new for fix in found.fixes] == fixed


def test_a_renamed_table_takes_its_commands_with_it(changed):
    before, after = ({"pyproject.toml": f'[{name}]\nbake = "a:b"\n'} for name in ("project.scripts", "tool.other"))
    [found] = changed("uv run bake", before, after)
    assert (found.severity, bool(found.cause.commit)) == ("warning", True)
