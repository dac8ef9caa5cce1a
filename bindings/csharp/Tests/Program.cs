using System;
using System.IO;
using System.Reflection;

namespace Tilecraft.Tests
{
    internal static class Program
    {
        private static int Main(string[] args)
        {
            if (args[0] == "scene")
            {
                Scene.Play(File.ReadAllBytes(args[1]), File.ReadAllLines(args[2]));
                return 0;
            }
            var (calls, failures) = (new Calls(File.ReadAllBytes(args[1]), args[2]), 0);
            foreach (var test in typeof(Calls).GetMethods(BindingFlags.Public | BindingFlags.Instance | BindingFlags.DeclaredOnly))
            {
                try
                {
                    test.Invoke(calls, null);
                    Console.WriteLine($"{test.Name} ... ok");
                }
                catch (TargetInvocationException failure)
                {
                    Console.WriteLine($"{test.Name} ... FAILED\n{failure.InnerException}");
                    failures++;
                }
            }
            return failures;
        }
    }
}
