// The program that the benchmark records: threads that build, parse and query documents, in template-heavy C++, so that
// its stacks are deep, varied and full of inlined frames. Usage: workload MILLISECONDS_OF_CPU_TIME
#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <map>
#include <memory>
#include <random>
#include <regex>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

namespace library
{

struct Section {
    std::string title;
    std::map<std::string, double> figures;
    std::vector<std::unique_ptr<Section>> parts;
};

std::string make_name(std::minstd_rand &chance)
{
    std::string name(4 + chance() % 24, ' ');
    std::generate(name.begin(), name.end(), [&] { return static_cast<char>('a' + chance() % 26); });
    return name;
}

std::unique_ptr<Section> make_section(std::minstd_rand &chance, int depth)
{
    auto section = std::make_unique<Section>();
    section->title = make_name(chance);
    for (auto left = chance() % 8; left; left--)
        section->figures.emplace(make_name(chance), static_cast<double>(chance()) / 7);
    for (auto left = depth ? 1 + chance() % 3 : 0; left; left--)
        section->parts.push_back(make_section(chance, depth - 1));
    return section;
}

void print(const Section &section, std::ostream &out)
{
    out << section.title << '\n';
    for (const auto &[name, value] : section.figures)
        out << name << ' ' << value << '\n';
    for (const auto &part : section.parts)
        print(*part, out);
}

size_t count_distinct_words(std::istream &in)
{
    std::set<std::string> words;
    for (std::string word; in >> word;)
        words.insert(word);
    return words.size();
}

size_t count_matching_titles(const Section &section, const std::regex &pattern)
{
    size_t matches = std::regex_search(section.title.substr(0, 10), pattern);
    for (const auto &part : section.parts)
        matches += count_matching_titles(*part, pattern);
    return matches;
}

void work(unsigned seed, std::clock_t end)
{
    std::minstd_rand chance(seed);
    volatile size_t sink = 0;
    while (std::clock() < end) {
        const auto document = make_section(chance, 7);
        std::stringstream text;
        print(*document, text);
        std::ifstream maps("/proc/self/maps");
        sink = sink + count_distinct_words(text) + count_distinct_words(maps) +
               count_matching_titles(*document, std::regex("[aeiou]+[b-m]*(x|y|z)"));
    }
}

} // namespace library

int main(int count, char **arguments)
{
    const std::clock_t end = (count > 1 ? std::atol(arguments[1]) : 1000) * (CLOCKS_PER_SEC / 1000);
    std::thread other(library::work, 1, end);
    library::work(2, end);
    other.join();
}
