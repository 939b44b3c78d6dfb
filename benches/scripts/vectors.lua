-- Loops that read and write a vector: the sieve of Eratosthenes.
---@type fun(limit: integer): integer
local function count_primes(limit)
  local prime, found = {}, 0
  for n = 1, limit do prime[n] = true end
  for n = 2, limit do
    if prime[n] then
      for multiple = n * n, limit, n do prime[multiple] = false end
      found = found + 1
    end
  end
  return found
end

local sum = 0
for _ = 1, 20 do sum = sum + count_primes(100000) end
return sum
