-- Builds lists of eight numbers and sorts them with the language's own sort.
---@type fun(round: integer): integer[]
local function numbers(round)
  local items = {}
  for i = 1, 8 do items[i] = (round + i) * i * 7919 % 101 end
  return items
end

local sort, sum = table.sort, 0
for round = 1, 40000 do
  local items = numbers(round)
  sort(items)
  sum = sum + items[3]
end
return sum
