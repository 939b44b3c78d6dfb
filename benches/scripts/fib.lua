-- Calls and small integers.
---@param n integer
---@return integer
local function fib(n)
  if n < 2 then return n end
  return fib(n - 1) + fib(n - 2)
end

return fib(30)
