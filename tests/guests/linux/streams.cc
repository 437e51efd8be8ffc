// Uses libstdc++: streams, containers, exceptions and the file system.
#include <filesystem>
#include <fstream>
#include <iostream>
#include <map>
#include <stdexcept>

int main()
{
    std::map<std::string, int> counts;
    for (std::string word; std::cin >> word;)
        counts[word]++;
    std::filesystem::create_directories("out/deep");
    {
        std::ofstream file("out/counts.txt");
        for (const auto &[word, count] : counts)
            file << word << ' ' << count / 3.0 << '\n';
    }
    std::filesystem::copy_file("out/counts.txt", "out/deep/copy.txt");
    std::cout << std::ifstream("out/deep/copy.txt").rdbuf() << std::filesystem::remove_all("out") << '\n';
    try {
        counts.at("absent");
    } catch (const std::out_of_range &error) {
        std::cout << error.what() << std::endl;
    }
}
