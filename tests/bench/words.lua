-- Sorts, formats and searches words, for as many rounds as the argument says.
for round = 1, tonumber(arg[1]) do
  local words, counts = {}, {}
  for at = 1, 1000 do words[at] = string.format("w%d", (at * 7919 + round) % 1009) end
  table.sort(words, function(left, right) return left < right end)
  for word in table.concat(words, " "):gmatch("%w+") do counts[word] = (counts[word] or 0) + 1 end
end
