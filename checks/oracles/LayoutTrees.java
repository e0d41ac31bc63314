// Prints a hash of each file's syntax tree by javac, or "error". The paths come on standard input.

import com.sun.source.tree.CompilationUnitTree;
import com.sun.source.util.JavacTask;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticListener;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileObject;
import javax.tools.ToolProvider;

public class LayoutTrees {
    public static void main(String[] arguments) throws Exception {
        List<String> paths = new BufferedReader(new InputStreamReader(System.in)).lines().toList();
        Set<String> refused = new HashSet<>();
        DiagnosticListener<JavaFileObject> listener = each -> {
            if (each.getKind() == Diagnostic.Kind.ERROR) refused.add(each.getSource().getName());
        };
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        var files = compiler.getStandardFileManager(null, null, StandardCharsets.UTF_8).getJavaFileObjectsFromStrings(paths);
        var task = (JavacTask) compiler.getTask(null, null, listener, List.of("-Xmaxerrs", "100000000"), null, files);
        for (CompilationUnitTree unit : task.parse()) {
            boolean isRefused = refused.contains(unit.getSourceFile().getName());
            System.out.println(isRefused ? "error" : UUID.nameUUIDFromBytes(unit.toString().getBytes(StandardCharsets.UTF_8)));
        }
    }
}
