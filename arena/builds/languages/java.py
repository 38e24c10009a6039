"""Java, as source or as a jar."""

import re
from collections.abc import Sequence

from arena.builds.languages._shared import bare_code, package_prefix, scopes_of_main
from arena.submissions.filetypes import stem_of, suffix_of

_MAIN = r"\bvoid\s+main\s*\("
_CLASS = "class|interface|enum|record"
_PUBLIC = rf"\bpublic\s+(?:(?:final|abstract|sealed|strictfp)\s+){{0,3}}(?:{_CLASS})\s+([\w$.]+)"
_RESOURCES = r"((?:.*/)?src/main/(?:resources|java|kotlin)|(?:src/)?(?:resources|res)|src)/"
_MAX_RESOURCE_FOLDERS = 20
_IN_DEPENDENCY = r"(?:(?!</dependency>)[\s\S]){0,500}?"
_CLASS_FILE_OFFSET = 44  # class files of version 61 are Java 17's

_MAVEN = {
    "file": r"pom\.xml",
    "version": r"<(?:maven\.compiler\.(?:release|source)|java\.version|release)>(\d\d)",
    "libraries": rf"<dependency>(?!{_IN_DEPENDENCY}<scope>test){_IN_DEPENDENCY}<artifactId>([^<]+)",
    "remedy": "Hand in the jar of each, in any folder",
}
_GRADLE = _MAVEN | {
    "file": r"build\.gradle(?:\.kts)?",
    "version": r"(?:JavaLanguageVersion\.of\(|JavaVersion\.VERSION_|jvmToolchain\()(\d\d)",
    "libraries": r"""\b(?:implementation|api|compile|compileOnly)[ (]+["'][^:"']+:([^:"']+)""",
}
JAVA = {
    "suffixes": [".java"],
    "tool": "java",
    "commands": ["java"],
    "readable": ["{root}/conf", "{root}/release", "{root}/jre"],
    "main": _MAIN,
    # Java 8 has no -Xlog, and complains that it cannot read /proc. A JVM's warnings go to stdout.
    "options": "-XX:+IgnoreUnrecognizedVMOptions -XX:+DisplayVMOutputToStderr -XX:-PrintWarnings "
    "-Xmx{heap}m -XX:+UseSerialGC -XX:ActiveProcessorCount=1 -XX:-UsePerfData -Xlog:disable "
    "-Xlog:all=warning:stderr -Dfile.encoding=UTF-8 -Djava.io.tmpdir=$TMPDIR",
    "build": "{bin}/javac -J-Xmx1g -J-XX:+UseSerialGC -J-XX:-UsePerfData -J-XX:-PrintWarnings "
    "-J-XX:TieredStopAtLevel=1 -encoding UTF-8 -proc:none -cp {classpath} -d . {all_sources}",
    "run": "{tool} {options} -cp {classpath} {main_class}",
    "version": "{bin}/javac -version",
    "script_env": {"JAVA_TOOL_OPTIONS": "{options}"},
    "remedy": "Install a JDK (Debian: apt install default-jdk-headless)",
    "projects": [_MAVEN, _GRADLE],
    "absent": [r"package (\S+) does not exist", r"FileNotFoundException: (\S+)"],
    "no_library": r"package \S+ does not exist|NoClassDefFoundError",
    "newer": {
        "named": r"class file (?:has wrong )?version (\d{2,3})",
        "9": r"symbol: +method of\(",
        "10": r"symbol: +class var\b",
        "11": r"symbol: +method (?:isBlank|strip|repeat|readString)\(",
        "14": r"\bcase [^\n:]{1,80}->",
        "15": r'"""',
        "16": r"\brecord \w+\(|symbol: +method toList\(|\binstanceof \w+ \w",
        "21": r"symbol: +method (?:getFirst|getLast|removeFirst|removeLast|reversed|clamp)\(",
        "25": r"symbol: +variable IO\b|(?m:^(?:static )?void main\()",
        "next": r"(?:is|are) a preview feature|not supported in -source",
    },
}
JAR = {
    "like": "java",
    "suffixes": [".jar"],
    "run": "{tool} {options} -jar {entry}",
    "version": "{tool} -version",
}
TABLES = {"java": JAVA, "jar": JAR}


def main_class(path: str, text: str) -> str:
    scopes = scopes_of_main(text, _CLASS, _MAIN)
    return package_prefix(text) + "$".join(scopes) if scopes else stem_of(path)


def proper_stem(stem: str, text: str) -> str:
    """javac insists on the name of the public class."""
    depth = 0
    for token in re.finditer(rf"{_PUBLIC}|[{{}}]", bare_code(text)):
        depth += {"{": 1, "}": -1}.get(token[0], 0)
        if token[1] and depth == 0:
            return token[1]
    return stem


def class_path(files: Sequence[str]) -> list[str]:
    """The jars, and the folders whose data files Maven, Gradle or an IDE would put there."""
    data = (path for path in files if suffix_of(path) not in (".java", ".kt", ".jar"))
    folders = dict.fromkeys(found[1] for path in data if (found := re.match(_RESOURCES, path)))
    jars = [path for path in files if suffix_of(path) == ".jar"]
    return jars + [*folders][:_MAX_RESOURCE_FOLDERS]


def release(number: str) -> str:
    """Java 8 calls itself 1.8, and its class files 52."""
    is_class_file = number.isdecimal() and int(number) > _CLASS_FILE_OFFSET
    return str(int(number) - _CLASS_FILE_OFFSET) if is_class_file else number.removeprefix("1.")
