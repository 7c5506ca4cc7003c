package io.github.repeatguard.reactive

import io.github.repeatguard.Key
import io.github.repeatguard.KeyIgnore
import io.github.repeatguard.KeyStrategy
import io.github.repeatguard.RepeatGuarded.OnRepeat
import io.github.repeatguard.RepeatGuarded
import java.util.concurrent.atomic.AtomicInteger
import java.util.function.Supplier
import kotlinx.coroutines.delay
import kotlinx.coroutines.flow.Flow
import kotlinx.coroutines.flow.flowOf
import kotlinx.coroutines.reactor.awaitSingle
import kotlinx.coroutines.reactor.mono
import kotlinx.coroutines.withTimeout
import org.springframework.http.ResponseEntity
import org.springframework.transaction.annotation.Transactional
import org.springframework.web.bind.annotation.PostMapping
import org.springframework.web.bind.annotation.RequestBody
import org.springframework.web.bind.annotation.RestController
import reactor.core.publisher.Mono

data class Slip(val order: String, val number: Int)

class ByOrder : KeyStrategy<String> {
  override fun keyOf(request: String): Key = Key.id("till", request)
}

@RestController
open class Till {
  private val runs = AtomicInteger()

  @RepeatGuarded(id = "#order", replay = true)
  open suspend fun pay(order: String, @KeyIgnore work: Supplier<Mono<String>>): String =
    work.get().awaitSingle()

  @Transactional
  @RepeatGuarded(id = "#order", replay = true)
  open suspend fun book(order: String, @KeyIgnore work: Supplier<Mono<String>>): String =
    work.get().awaitSingle()

  @RepeatGuarded(id = "#order", onRepeat = OnRepeat.SKIP)
  open suspend fun ship(order: String, @KeyIgnore work: Runnable) {
    delay(1)
    work.run()
  }

  @RepeatGuarded(keyStrategy = [ByOrder::class], replay = true)
  open suspend fun slips(order: String): List<Slip> = listOf(Slip(order, runs.incrementAndGet()))

  @RepeatGuarded(id = "#order")
  open suspend fun hang(order: String): Unit = withTimeout(1) { delay(60_000) }

  @PostMapping("/till")
  @RepeatGuarded
  open suspend fun sell(@RequestBody order: String): ResponseEntity<Slip> {
    delay(1)
    return ResponseEntity.status(201).body(Slip(order, runs.incrementAndGet()))
  }
}

/** Calls the till from coroutines, for tests in Java. */
class Customer(private val till: Till) {
  fun pay(order: String, work: Supplier<Mono<String>>): Mono<String> = mono { till.pay(order, work) }

  fun book(order: String, work: Supplier<Mono<String>>): Mono<String> = mono { till.book(order, work) }

  fun ship(order: String, work: Runnable): Mono<Unit> = mono { till.ship(order, work) }

  fun slips(order: String): Mono<List<Slip>> = mono { till.slips(order) }

  fun hang(order: String): Mono<Unit> = mono { till.hang(order) }
}

open class Streaming {
  @RepeatGuarded open suspend fun pay(): Flow<String> = flowOf("paid")
}
