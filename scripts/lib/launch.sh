# shellcheck shell=bash
# Runs a module's main class from the working tree. Source it with $root set to the checkout.

# Succeeds if the module's class path is missing, broken, or older than a source file.
is_stale() {
  local list=$1 entries entry
  [[ -s $list ]] || return 0
  IFS=: read -ra entries <<<"$(<"$list")"
  for entry in "${entries[@]}"; do
    [[ -e $entry ]] || return 0
  done
  # A checkout that was moved or copied must not run the classes of the old place.
  [[ ${entries[0]} == "$root"/* ]] || return 0
  [[ -n $(find "$root"/{,*/,*/*/}pom.xml "$root"/{*,*/*}/src/main -newer "$list" -print -quit) ]]
}

# Compiles a module and those it needs, with no checks and no tests, and installs nothing.
build() {
  local module=$1 list=$2 target=$root/$1/target
  command -v mvn >/dev/null || { echo "Cannot find mvn. Install Maven 3.8 or later." >&2; exit 1; }
  echo "Building $module..." >&2
  # Maven finds one module's test jar for another only from the test-compile phase on.
  MAVEN_OPTS="-XX:TieredStopAtLevel=1 ${MAVEN_OPTS:-}" \
    mvn -B -q -f "$root/pom.xml" -pl "$module" -am -Dquick -Dmaven.test.skip \
    test-compile dependency:build-classpath \
    -DincludeScope=runtime -Dmdep.outputFile=target/dependencies >&2
  echo "$target/classes:$(<"$target/dependencies")" >"$list"
}

# launch MODULE CLASS [ARGUMENT...] replaces this shell with the JVM.
launch() {
  local module=$1 list=$root/$1/target/classpath
  shift
  if is_stale "$list"; then
    build "$module" "$list"
  fi
  CLASSPATH=$(<"$list") exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" \
    -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData "$@"
}
