package io.github.repeatguard.tck;

import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The rules of the contract, and the scenarios (G) that run the guard on a provider. */
enum Rule {
  FREE_KEY("1.1", "acquire on a free key stores the entry and returns it"),
  LIVE_KEY("1.2", "acquire on a live key, and read, change nothing"),
  ONE_WINNER("1.3", "of concurrent acquires exactly one wins"),
  INDEPENDENT_KEYS("1.4", "keys are independent"),
  OWNERSHIP("1.5", "the token alone is ownership"),
  LINEARIZABLE("1.6", "calls on one key are linearizable"),
  ISOLATION("1.7", "a key that the store cannot serve harms no other"),
  SUBMIT("1.8", "submit returns at once, and answers each command as its method would"),
  REPLACE("2.1", "replace with the live token stores the next entry for the new TTL"),
  REFUSED_REPLACE("2.2", "replace without the live token returns false and changes nothing"),
  RELEASE("2.3", "release frees the key for the live token alone"),
  SENT_TWICE("2.4", "a call sent twice answers as it did once"),
  LASTS("3.1", "an entry is live for at least its TTL"),
  EXPIRES("3.2", "an entry expires on time and never comes back"),
  STORE_CLOCK("3.3", "the store's clock decides"),
  ANY_TTL("3.4", "any TTL from 1 ms to 366 days works"),
  OUTLIVES_CLIENT("3.5", "an entry outlives its client"),
  PURGED("3.6", "released and expired entries leave the store"),
  SUCCESSOR("3.7", "whoever takes over an expired or released key keeps it"),
  VALUES("4.1", "values of 0 bytes to 513 KiB come back byte for byte"),
  OUTAGE("5.1", "a store that is down or silent gives StoreException within 10 s"),
  RECOVERY("5.2", "the provider works again when the store is back"),
  LOST_REPLY("5.3", "after a lost reply a call throws or answers truthfully"),
  INTERRUPT("5.4", "an interrupt keeps its flag and fails no other caller"),
  CLOSE("5.5", "close may be repeated, ends its threads and leaves a borrowed client open"),
  JOINABLE("6.1", "checkJoinable refuses a connection that cannot be joined"),
  COMMIT("6.2", "a commit makes a transaction's writes ordinary entries"),
  ROLLBACK("6.3", "a rollback, also to a savepoint, undoes them"),
  UNCOMMITTED_KEY("6.4", "nobody gets an uncommitted key, and nobody waits for it"),
  OWN_VIEW("6.5", "a transaction sees its own entries and the latest committed ones"),
  LOSER("6.6", "an acquire that loses harms neither its transaction nor anyone else"),
  MANY_COMMANDS("6.7", "send answers each of many commands"),
  EXCLUSION("G.1", "of racing calls with one key, one runs"),
  WINDOW("G.2", "a window lasts as long as it was set"),
  LEASE("G.3", "a lease lasts as long as it was set"),
  RENEWAL("G.4", "a running action keeps its key"),
  TAKEOVER("G.5", "a dead holder's key frees after the lease"),
  REPLAY("G.6", "a repeat gets the first result"),
  MISMATCH("G.7", "an id used for other content is a mismatch"),
  WAITING("G.8", "a waiter gets the result, or runs after a failure"),
  FENCING("G.9", "fencing tokens rise"),
  FORCE_RELEASE("G.10", "force release frees a key"),
  FORM_TOKENS("G.11", "a form token succeeds at most once"),
  DOUBT("G.12", "at most once, a lost holder's key is in doubt until that is resolved"),
  BATCHES("G.13", "in overlapping batches each key runs once"),
  ASYNC("G.14", "asynchronous calls exclude each other and replay"),
  WITHIN("G.15", "within a transaction, a key commits with the work");

  final String number;
  final String statement;

  Rule(String number, String statement) {
    this.number = number;
    this.statement = statement;
  }

  /** Returns the rules that a list such as {@code 1.3,5,G} names, or all for a blank one. */
  static Set<Rule> select(String list) {
    if (list.isBlank()) {
      return EnumSet.allOf(Rule.class);
    }
    Set<Rule> rules = EnumSet.noneOf(Rule.class);
    for (String name : list.strip().toUpperCase(Locale.ROOT).split("[,\\s]+", -1)) {
      List<Rule> named =
          Arrays.stream(values())
              .filter(rule -> rule.number.equals(name) || rule.number.startsWith(name + "."))
              .toList();
      if (named.isEmpty()) {
        throw new IllegalArgumentException(
            "There is no rule \"" + name + "\". List rules or groups of them, as in 1.3,5,G.");
      }
      rules.addAll(named);
    }
    return rules;
  }
}
