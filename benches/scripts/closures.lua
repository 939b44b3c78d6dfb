-- Makes closures, calls them, and changes a captured variable.
---@alias Step fun(x: integer): integer

---@type fun(count: integer): Step
local function counter(count)
  return function(step)
    count = count + step
    return count
  end
end

---@type fun(f: Step, g: Step): Step
local function compose(f, g)
  return function(x) return f(g(x)) end
end

local sum = 0
for i = 1, 150000 do
  local both = compose(counter(i), counter(1))
  both(1)
  both(2)
  sum = sum + both(3)
end
return sum
