-- Runs one command for each key. An entry is its token, a colon and its value.
--
-- ARGV has three items for each key:
--   expected  the token and colon that the live entry must start with; empty for an acquire
--   entry     what to store; empty for a release
--   ttl       milliseconds
--
-- The reply has one item for each key: for an acquire, the entry that was there, or nil; otherwise
-- 1 or 0 for whether it applied. A command that failed has a list with its error.
local call, sub, keys, args, replies = redis.pcall, string.sub, KEYS, ARGV, {}
-- One read for all keys is cheaper. It is believed only where a write follows, so it may also fail.
local found = #keys > 3 and call('MGET', unpack(keys)) or {}
for i = 1, #keys do
  local key, expected, entry = keys[i], args[3 * i - 2], args[3 * i - 1]
  local live = found[i]
  local matches = live and expected ~= '' and sub(live, 1, #expected) == expected
  if not matches then
    -- GETEX counts as a write, so a replica refuses it rather than answer from old data.
    live = call('GETEX', key)
    matches = expected == '' and not live
        or expected ~= '' and type(live) == 'string' and sub(live, 1, #expected) == expected
  end
  local last, applied = live, 0
  if type(live) ~= 'table' then
    if matches then
      applied = 1
      last = entry == '' and call('DEL', key) or call('SET', key, entry, 'PX', args[3 * i])
    elseif live and entry ~= '' then
      local colon = string.find(entry, ':', 1, true)
      if sub(live, 1, colon) == sub(entry, 1, colon) then
        -- A second sending. WAIT covers only this connection's writes, so write, changing nothing.
        applied = 1
        last = call('APPEND', key, '')
      end
    end
  end
  if type(last) == 'table' and last.err then
    replies[i] = {last.err}
  elseif expected == '' then
    replies[i] = live
  else
    replies[i] = applied
  end
end
return replies
